//go:build cgo

package chnative

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"reflect"
	"time"
)

func init() { sql.Register("chnative", Driver{}) }

// Driver is the database/sql driver. The one that is registered as "chnative" has no fields set.
type Driver struct {
	// Dial, if set, is called in place of opening a socket.
	Dial DialFunc
	// ScanType, if set, chooses the Go type that a column or a part of one is read as. It returns nil to
	// leave the default.
	ScanType func(ColumnType) reflect.Type
}

// Open implements driver.Driver.
func (d Driver) Open(url string) (driver.Conn, error) {
	return d.Connector(url).Connect(context.Background())
}

// OpenConnector implements driver.DriverContext.
func (d Driver) OpenConnector(url string) (driver.Connector, error) { return d.Connector(url), nil }

// Connector is for sql.OpenDB.
func (d Driver) Connector(url string) driver.Connector { return connector{d, url} }

type connector struct {
	driver Driver
	url    string
}

func (c connector) Driver() driver.Driver { return c.driver }

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := Dial(ctx, c.url, c.driver.Dial)
	if err != nil {
		return nil, err
	}
	return &DriverConn{Conn: conn, reader: reader{choose: c.driver.ScanType}}, nil
}

// DriverConn is what sql.Conn.Raw hands over. Its Conn is for structs and for whole columns.
type DriverConn struct {
	Conn *Conn

	reader      reader
	transaction *transaction
	used        time.Time
}

// Close implements driver.Conn.
func (c *DriverConn) Close() error {
	if c.transaction != nil {
		c.transaction.end()
	}
	c.Conn.Close()
	return nil
}

// Ping implements driver.Pinger.
func (c *DriverConn) Ping(ctx context.Context) error { return c.Conn.Ping(ctx) }

// IsValid implements driver.Validator. A connection goes back to the pool only if it is as it was opened.
func (c *DriverConn) IsValid() bool {
	c.used = time.Now()
	return c.Conn.isReusable()
}

// ResetSession implements driver.SessionResetter. It finds out if the server has gone while the connection idled.
func (c *DriverConn) ResetSession(ctx context.Context) error {
	if !c.Conn.isReusable() || time.Since(c.used) > time.Second && c.Ping(ctx) != nil {
		return driver.ErrBadConn
	}
	return nil
}

// CheckNamedValue implements driver.NamedValueChecker. Values are checked when their types are known.
func (c *DriverConn) CheckNamedValue(*driver.NamedValue) error { return nil }

func plainArguments(named []driver.NamedValue) []any {
	arguments := make([]any, len(named))
	for i, argument := range named {
		arguments[i] = argument.Value
		if argument.Name != "" {
			arguments[i] = sql.Named(argument.Name, argument.Value)
		}
	}
	return arguments
}

// ExecContext implements driver.ExecerContext.
func (c *DriverConn) ExecContext(ctx context.Context, query string, named []driver.NamedValue) (driver.Result, error) {
	arguments := plainArguments(named)
	if c.transaction != nil {
		return c.transaction.exec(ctx, query, arguments)
	}
	if len(arguments) != 0 {
		row, err := rowStatementOf(query)
		if err != nil {
			return nil, err
		}
		if row != nil && !row.hasPlaceholders() {
			return row.insertOne(ctx, c.Conn, arguments)
		}
	}
	return c.execNow(ctx, query, arguments)
}

func (c *DriverConn) execNow(ctx context.Context, query string, arguments []any) (driver.Result, error) {
	progress, err := c.Conn.Exec(ctx, query, Args(arguments...))
	if err != nil {
		return nil, err
	}
	return driver.RowsAffected(progress.InsertedRows), nil
}

// QueryContext implements driver.QueryerContext.
func (c *DriverConn) QueryContext(ctx context.Context, query string, named []driver.NamedValue) (driver.Rows, error) {
	if c.transaction != nil {
		ctx = c.transaction.withOptions(ctx)
	}
	result, err := c.Conn.Query(ctx, query, Args(plainArguments(named)...))
	if err != nil {
		return nil, err
	}
	return newRows(result, c.reader)
}

// Prepare implements driver.Conn.
func (c *DriverConn) Prepare(query string) (driver.Stmt, error) {
	return c.PrepareContext(context.Background(), query)
}

// PrepareContext implements driver.ConnPrepareContext. The server has no prepared statements, so this only
// keeps the SQL, and the options of the context.
func (c *DriverConn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	return statement{c, query, ctx.Value(optionsKey{})}, nil
}

type statement struct {
	conn    *DriverConn
	query   string
	options any // the context's
}

func (statement) Close() error  { return nil }
func (statement) NumInput() int { return -1 }

// database/sql calls these two only on a statement that lacks the forms with a context.
func (statement) Exec([]driver.Value) (driver.Result, error) { return nil, errors.ErrUnsupported }
func (statement) Query([]driver.Value) (driver.Rows, error)  { return nil, errors.ErrUnsupported }

// withDefaultOptions gives a context that has no options those of another, as its Value returned them.
func withDefaultOptions(ctx context.Context, options any) context.Context {
	if options == nil || ctx.Value(optionsKey{}) != nil {
		return ctx
	}
	return context.WithValue(ctx, optionsKey{}, options)
}

func (s statement) ExecContext(ctx context.Context, arguments []driver.NamedValue) (driver.Result, error) {
	return s.conn.ExecContext(withDefaultOptions(ctx, s.options), s.query, arguments)
}

func (s statement) QueryContext(ctx context.Context, arguments []driver.NamedValue) (driver.Rows, error) {
	return s.conn.QueryContext(withDefaultOptions(ctx, s.options), s.query, arguments)
}
