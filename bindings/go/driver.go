package chnative

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"reflect"
	"time"
)

func init() { sql.Register("chnative", sqlDriver{}) }

type sqlDriver struct{}

func (sqlDriver) Open(url string) (driver.Conn, error) {
	return connector(url).Connect(context.Background())
}

func (sqlDriver) OpenConnector(url string) (driver.Connector, error) { return connector(url), nil }

type connector string

func (connector) Driver() driver.Driver { return sqlDriver{} }

func (url connector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := Connect(ctx, string(url))
	if err != nil {
		return nil, err
	}
	return &DriverConn{Conn: conn, zones: map[string]*time.Location{}}, nil
}

// DriverConn is what sql.Conn.Raw hands over. Its Conn is for bulk inserts and for reading whole columns.
type DriverConn struct {
	Conn  *Conn
	zones map[string]*time.Location
	used  time.Time
}

// Close implements driver.Conn.
func (c *DriverConn) Close() error {
	c.Conn.Close()
	return nil
}

// Begin implements driver.Conn.
func (c *DriverConn) Begin() (driver.Tx, error) {
	return nil, errors.New("ClickHouse has no transactions; for a bulk insert, use sql.Conn.Raw and Conn.Insert")
}

// Prepare implements driver.Conn. The server has no prepared statements, so this only keeps the SQL.
func (c *DriverConn) Prepare(query string) (driver.Stmt, error) { return statement{c, query}, nil }

// Ping implements driver.Pinger.
func (c *DriverConn) Ping(ctx context.Context) error { return c.Conn.Ping(ctx) }

// IsValid implements driver.Validator.
func (c *DriverConn) IsValid() bool {
	c.used = time.Now()
	return !c.Conn.lost
}

// ResetSession implements driver.SessionResetter. It finds out if the server has gone while the connection idled.
func (c *DriverConn) ResetSession(ctx context.Context) error {
	if c.Conn.lost || time.Since(c.used) > time.Second && c.Ping(ctx) != nil {
		return driver.ErrBadConn
	}
	return nil
}

// CheckNamedValue implements driver.NamedValueChecker. Param does the checking.
func (c *DriverConn) CheckNamedValue(argument *driver.NamedValue) error {
	if _, ok := argument.Value.(driver.Valuer); ok {
		return driver.ErrSkip
	}
	return nil
}

// ExecContext implements driver.ExecerContext.
func (c *DriverConn) ExecContext(ctx context.Context, query string, arguments []driver.NamedValue) (driver.Result, error) {
	progress, err := c.Conn.Exec(ctx, query, queryOptions(arguments)...)
	if err != nil {
		return nil, err
	}
	return driver.RowsAffected(progress.WrittenRows), nil
}

// QueryContext implements driver.QueryerContext.
func (c *DriverConn) QueryContext(ctx context.Context, query string, arguments []driver.NamedValue) (driver.Rows, error) {
	result, err := c.Conn.Query(ctx, query, queryOptions(arguments)...)
	if err != nil {
		return nil, err
	}
	header, err := result.Header()
	if err == io.EOF {
		header, err = &Block{}, nil
	}
	if err != nil {
		result.Close()
		return nil, err
	}
	return &rows{result: result, header: header, decoder: decoder{zones: c.zones}}, nil
}

// queryOptions gives an argument with no name the name p1, p2 and so on.
func queryOptions(arguments []driver.NamedValue) []QueryOption {
	options := make([]QueryOption, len(arguments))
	for i, argument := range arguments {
		option, ok := argument.Value.(QueryOption)
		if !ok {
			option = Param(cmp.Or(argument.Name, fmt.Sprint("p", argument.Ordinal)), argument.Value)
		}
		options[i] = option
	}
	return options
}

type statement struct {
	conn  *DriverConn
	query string
}

func (statement) Close() error  { return nil }
func (statement) NumInput() int { return -1 }

// database/sql calls these two only on a statement that lacks the forms with a context.
func (statement) Exec([]driver.Value) (driver.Result, error) { return nil, errors.ErrUnsupported }
func (statement) Query([]driver.Value) (driver.Rows, error)  { return nil, errors.ErrUnsupported }

func (s statement) ExecContext(ctx context.Context, arguments []driver.NamedValue) (driver.Result, error) {
	return s.conn.ExecContext(ctx, s.query, arguments)
}

func (s statement) QueryContext(ctx context.Context, arguments []driver.NamedValue) (driver.Rows, error) {
	return s.conn.QueryContext(ctx, s.query, arguments)
}

type rows struct {
	result  *Result
	header  *Block
	decoder decoder

	columns    []reflect.Value
	row, count int
}

func (r *rows) Columns() []string {
	names := make([]string, r.header.Columns())
	for i := range names {
		names[i] = r.header.Name(i)
	}
	return names
}

func (r *rows) ColumnTypeDatabaseTypeName(index int) string { return r.header.Column(index).Type() }

func (r *rows) ColumnTypeScanType(index int) reflect.Type {
	column, err := r.decoder.decode(r.header.Column(index))
	if err != nil {
		return reflect.TypeFor[any]()
	}
	return column.Type().Elem()
}

func (r *rows) ColumnTypeNullable(index int) (nullable, ok bool) {
	kind := r.ColumnTypeScanType(index).Kind()
	return kind == reflect.Pointer || kind == reflect.Interface, true
}

func (r *rows) Next(values []driver.Value) error {
	if r.row == r.count {
		if err := r.fetch(); err != nil {
			return err
		}
	}
	for i, column := range r.columns {
		values[i] = cell(column, r.row)
	}
	r.row++
	return nil
}

func (r *rows) fetch() error {
	block, err := r.result.Next()
	if err != nil {
		return err
	}
	defer block.Release()
	r.decoder.defaultZone = r.result.TimeZone()
	columns := make([]reflect.Value, block.Columns())
	for i := range columns {
		if columns[i], err = r.decoder.decode(block.Column(i)); err != nil {
			return fmt.Errorf("column %q: %w", block.Name(i), err)
		}
	}
	r.columns, r.row, r.count = columns, 0, block.Rows()
	return nil
}

func (r *rows) Close() error {
	r.header.Release()
	r.result.Close()
	return nil
}
