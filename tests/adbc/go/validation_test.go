// Apache's validation suite for ADBC, on the installed driver and a real server.
package adbcvalidation

import (
	"context"
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/apache/arrow-adbc/go/adbc"
	"github.com/apache/arrow-adbc/go/adbc/drivermgr"
	"github.com/apache/arrow-adbc/go/adbc/validation"
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"
	"github.com/stretchr/testify/suite"
)

type quirks struct {
	database      string
	serverVersion string
}

func (q *quirks) DatabaseOptions() map[string]string {
	return map[string]string{"driver": "chnative", "uri": os.Getenv("CHN_TEST_URL"), "database": q.database}
}

// The statement is for the user's own database, so that it can make or drop the test's.
func firstText(t *testing.T, sql string) (text string) {
	db, err := drivermgr.Driver{}.NewDatabase(map[string]string{"driver": "chnative", "uri": os.Getenv("CHN_TEST_URL")})
	require.NoError(t, err)
	defer validation.CheckedClose(t, db)
	conn, err := db.Open(t.Context())
	require.NoError(t, err)
	defer validation.CheckedClose(t, conn)
	statement, err := conn.NewStatement()
	require.NoError(t, err)
	defer validation.CheckedClose(t, statement)
	require.NoError(t, statement.SetSqlQuery(sql))
	reader, _, err := statement.ExecuteQuery(t.Context())
	require.NoError(t, err)
	defer reader.Release()
	for reader.Next() {
		text = string([]byte(reader.RecordBatch().Column(0).(*array.String).Value(0)))
	}
	require.NoError(t, reader.Err())
	return text
}

func (q *quirks) SetupDriver(t *testing.T) adbc.Driver {
	q.database = fmt.Sprintf("adbc_validation_%d", os.Getpid())
	q.serverVersion = firstText(t, "SELECT version()")
	firstText(t, "CREATE DATABASE "+q.database)
	return drivermgr.Driver{}
}

func (q *quirks) TearDownDriver(t *testing.T, _ adbc.Driver) {
	firstText(t, "DROP DATABASE "+q.database)
}

func (q *quirks) CreateSampleTable(table string, batch arrow.RecordBatch) (err error) {
	ctx := context.Background()
	db, err := drivermgr.Driver{}.NewDatabase(q.DatabaseOptions())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	conn, err := db.Open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, conn.Close()) }()
	reader, err := array.NewRecordReader(batch.Schema(), []arrow.RecordBatch{batch})
	if err != nil {
		return err
	}
	defer reader.Release()
	_, err = adbc.IngestStream(ctx, conn, reader, table, adbc.OptionValueIngestModeCreate, adbc.IngestStreamOptions{})
	return err
}

func (q *quirks) DropTable(conn adbc.Connection, table string) (err error) {
	statement, err := conn.NewStatement()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, statement.Close()) }()
	if err = statement.SetSqlQuery("DROP TABLE IF EXISTS " + table); err == nil {
		_, err = statement.ExecuteUpdate(context.Background())
	}
	return err
}

func (q *quirks) SampleTableSchemaMetadata(_ string, kind arrow.DataType) arrow.Metadata {
	name := map[arrow.Type]string{arrow.INT64: "Nullable(Int64)", arrow.STRING: "Nullable(String)"}[kind.ID()]
	return arrow.MetadataFrom(map[string]string{"clickhouse.type": name})
}

func (q *quirks) GetMetadata(code adbc.InfoCode) any {
	return map[adbc.InfoCode]any{
		adbc.InfoDriverName:        "chnative",
		adbc.InfoDriverVersion:     os.Getenv("CHN_TEST_VERSION"),
		adbc.InfoDriverADBCVersion: adbc.AdbcVersion1_1_0,
		adbc.InfoVendorName:        "ClickHouse",
		adbc.InfoVendorVersion:     q.serverVersion,
	}[code]
}

func (q *quirks) Catalog() string                             { return "" }
func (q *quirks) DBSchema() string                            { return q.database }
func (q *quirks) Alloc() memory.Allocator                     { return memory.DefaultAllocator }
func (q *quirks) BindParameter(int) string                    { return "?" }
func (q *quirks) SupportsBulkIngest(string) bool              { return true }
func (q *quirks) SupportsConcurrentStatements() bool          { return true }
func (q *quirks) SupportsCurrentCatalogSchema() bool          { return true }
func (q *quirks) SupportsDynamicParameterBinding() bool       { return true }
func (q *quirks) SupportsErrorIngestIncompatibleSchema() bool { return true }
func (q *quirks) SupportsGetParameterSchema() bool            { return true }

// ClickHouse has no transactions, and no results that are read in partitions.
func (q *quirks) SupportsTransactions() bool    { return false }
func (q *quirks) SupportsPartitionedData() bool { return false }

// The driver has these, but Go's driver manager does not call them. They are tested from Python.
func (q *quirks) SupportsGetSetOptions() bool { return false }
func (q *quirks) SupportsExecuteSchema() bool { return false }
func (q *quirks) SupportsStatistics() bool    { return false }

func TestDatabase(t *testing.T)   { suite.Run(t, &validation.DatabaseTests{Quirks: &quirks{}}) }
func TestConnection(t *testing.T) { suite.Run(t, &validation.ConnectionTests{Quirks: &quirks{}}) }

type statementTests struct{ validation.StatementTests }

func (s *statementTests) TestSqlPartitionedInts() {
	// Go's driver manager answers this itself, with an error of a type that the suite does not take.
	s.T().Skip("ClickHouse has no partitioned results")
}

func TestStatement(t *testing.T) {
	suite.Run(t, &statementTests{validation.StatementTests{Quirks: &quirks{}}})
}
