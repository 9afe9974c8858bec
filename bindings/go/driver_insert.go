//go:build cgo

package chnative

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// rowStatement is an INSERT whose arguments are one row: it has no VALUES, or one row of markers.
type rowStatement struct {
	sql     string
	markers []marker
}

// rowStatementOf is nil for any other SQL.
func rowStatementOf(sql string) (*rowStatement, error) {
	q, err := newQuery(fromSQL(sql))
	if err != nil {
		return nil, err
	}
	defer q.free()
	if !q.takesBlocks() {
		return nil, nil
	}
	return &rowStatement{sql, q.markers()}, nil
}

func (s *rowStatement) hasPlaceholders() bool {
	return slices.ContainsFunc(s.markers, func(m marker) bool { return m.typeName != "" })
}

// row puts the arguments in the order of the columns.
func (s *rowStatement) row(arguments []any, columns []string) ([]any, error) {
	isInOrder := true
	for i, argument := range arguments {
		name, _ := splitName(argument)
		isInOrder = isInOrder && name == "" && (i >= len(s.markers) || s.markers[i].parameter == strconv.Itoa(i+1))
	}
	if isInOrder && len(arguments) == len(columns) {
		return arguments, nil
	}

	given, positions := map[string]any{}, 0
	for _, argument := range arguments {
		name, value := splitName(argument)
		if name == "" {
			positions++
			name = strconv.Itoa(positions)
		}
		if _, repeated := given[name]; repeated {
			return nil, fmt.Errorf("parameter %s has two values", name)
		}
		given[name] = value
	}
	row, used := make([]any, len(columns)), map[string]bool{}
	for i, column := range columns {
		names := []string{column, strconv.Itoa(i + 1)}
		if i < len(s.markers) {
			names = []string{s.markers[i].parameter}
			if s.markers[i].typeName != "" && names[0][0] == 'p' {
				names = append(names, names[0][1:])
			}
		}
		found := slices.IndexFunc(names, func(name string) bool { _, ok := given[name]; return ok })
		if found < 0 {
			return nil, fmt.Errorf("there is no value for the column %q", column)
		}
		row[i], used[names[found]] = given[names[found]], true
	}
	if len(used) != len(given) {
		return nil, fmt.Errorf("there are %d values, but the insert takes %d", len(given), len(used))
	}
	return row, nil
}

func splitOptions(arguments []any) (values []any, options []QueryOption) {
	values = slices.DeleteFunc(arguments, func(argument any) bool {
		option, isOption := argument.(QueryOption)
		if isOption {
			options = append(options, option)
		}
		return isOption
	})
	return values, options
}

func (s *rowStatement) insertOne(ctx context.Context, conn *Conn, arguments []any) (driver.Result, error) {
	values, options := splitOptions(arguments)
	insert, err := conn.InsertSQL(ctx, s.sql, options...)
	if err != nil {
		return nil, err
	}
	defer insert.Close()
	if err := insert.beginRows(); err != nil {
		return nil, err
	}
	row, err := s.row(values, insert.rows.builder.names)
	if err != nil {
		return nil, err
	}
	if err := insert.Append(row...); err != nil {
		return nil, err
	}
	if err := insert.Finish(); err != nil {
		return nil, err
	}
	return driver.RowsAffected(1), nil
}

// transaction holds inserted rows in memory until Commit, since the server cannot take any back.
type transaction struct {
	conn    *DriverConn
	ctx     context.Context
	inserts []*heldInsert
	byKey   map[insertKey]*heldInsert
	ran     int // statements that could not be held
}

// insertKey is the same for the rows that make one insert.
type insertKey struct {
	sql     string
	options any // the context's
}

type heldInsert struct {
	*rowStatement
	options []QueryOption
	rows    batch
}

// Begin implements driver.Conn.
func (c *DriverConn) Begin() (driver.Tx, error) {
	return c.BeginTx(context.Background(), driver.TxOptions{})
}

// BeginTx implements driver.ConnBeginTx. A transaction is a batch of inserts, and isolates nothing.
func (c *DriverConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	if options.ReadOnly || sql.IsolationLevel(options.Isolation) != sql.LevelDefault {
		return nil, errors.New("a transaction is a batch of inserts: it has no isolation level, and cannot be read-only")
	}
	c.transaction = &transaction{conn: c, ctx: ctx, byKey: map[insertKey]*heldInsert{}}
	return c.transaction, nil
}

func (t *transaction) exec(ctx context.Context, sql string, arguments []any) (driver.Result, error) {
	key := insertKey{sql, ctx.Value(optionsKey{})}
	held := t.byKey[key]
	if held == nil {
		statement, err := rowStatementOf(sql)
		if err != nil {
			return nil, err
		}
		if statement == nil {
			result, err := t.conn.execNow(t.withOptions(ctx), sql, arguments)
			if err == nil {
				t.ran++
			}
			return result, err
		}
		if held, err = t.hold(t.withOptions(ctx), statement); err != nil {
			return nil, err
		}
		t.byKey[key] = held
	}
	values, options := splitOptions(arguments)
	if len(options) != 0 {
		return nil, errors.New("an option is for a whole batch, and not for a row: give it by chnative.Context")
	}
	row, err := held.row(values, held.rows.builder.names)
	if err != nil {
		return nil, err
	}
	if err := held.rows.builder.Append(row...); err != nil {
		return nil, err
	}
	return driver.RowsAffected(1), held.rows.cutIfDue()
}

// withOptions gives a call whose context has no options those that the transaction began with.
func (t *transaction) withOptions(ctx context.Context) context.Context {
	return withDefaultOptions(ctx, t.ctx.Value(optionsKey{}))
}

// hold asks for the insert's columns and breaks it off, so that no timeout runs while the rows are gathered.
func (t *transaction) hold(ctx context.Context, statement *rowStatement) (*heldInsert, error) {
	insert, err := t.conn.Conn.InsertSQL(ctx, statement.sql)
	if err != nil {
		return nil, err
	}
	defer insert.Close()
	builder, err := insert.NewBuilder()
	if err != nil {
		return nil, err
	}
	held := &heldInsert{statement, optionsOf(ctx), batch{builder: builder}}
	t.inserts = append(t.inserts, held)
	return held, nil
}

func (t *transaction) Commit() error {
	defer t.end()
	for _, held := range t.inserts {
		if err := held.rows.cut(); err != nil {
			return err
		}
	}
	for _, held := range t.inserts {
		if err := t.send(held); err != nil {
			return err
		}
	}
	return nil
}

func (t *transaction) send(held *heldInsert) error {
	if len(held.rows.blocks) == 0 {
		return nil
	}
	insert, err := t.conn.Conn.InsertSQL(context.WithValue(t.ctx, optionsKey{}, &held.options), held.sql)
	if err != nil {
		return err
	}
	defer insert.Close()
	if err := held.rows.send(insert); err != nil {
		return err
	}
	return insert.Finish()
}

func (t *transaction) Rollback() error {
	t.end()
	if t.ran != 0 {
		return fmt.Errorf("the batched rows were dropped, but %d other statements have run and cannot be undone", t.ran)
	}
	return nil
}

func (t *transaction) end() {
	for _, held := range t.inserts {
		held.rows.close()
	}
	t.conn.transaction = nil
}
