package database

import (
	"context"
	"slices"
	"strings"
)

// TableSchema describes one table.
type TableSchema struct {
	Name string
	// SQL is the name as a query writes it.
	SQL     string
	Columns []Column
	// Serial is a column that grows with each new row, as SQL, or "" if there is none.
	Serial string
}

// Column describes one column.
type Column struct {
	Name string
	// Type is the declared type, in lower case.
	Type string
}

// ColumnNames returns the names of the columns.
func (t TableSchema) ColumnNames() []string {
	names := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		names[i] = column.Name
	}
	return names
}

// Each query gives a table's schema (empty for the default one) and name, a column's name and
// type, and the table's serial column where that row names one.
var schemaQueries = map[Dialect]string{
	SQLite: `select '', t.name, c.name, c.type, iif(t.sql like '%without%rowid%', '', 'rowid') from sqlite_master t, pragma_table_info(t.name) c
		where t.type = 'table' and t.name not like 'sqlite\_%' escape '\' and t.sql not like 'create virtual%' order by t.name, c.cid`,
	Postgres: `select case when pg_table_is_visible(t.oid) then '' else n.nspname::text end, t.relname::text, c.attname::text, format_type(c.atttypid, null),
		case when pg_get_serial_sequence(t.oid::regclass::text, c.attname) is null then '' else c.attname::text end
		from pg_class t join pg_namespace n on n.oid = t.relnamespace join pg_attribute c on c.attrelid = t.oid
		where t.relkind in ('r', 'p') and not t.relispartition and n.nspname <> 'information_schema' and n.nspname not like 'pg\_%'
		and c.attnum > 0 and not c.attisdropped and has_schema_privilege(n.oid, 'usage') and has_table_privilege(t.oid, 'select')
		order by 1, 2, c.attnum`,
	MySQL: `select '', table_name, column_name, data_type, if(extra like '%auto_increment%', column_name, '')
		from information_schema.columns where table_schema = database()
		and table_name not in (select table_name from information_schema.views where table_schema = database())
		order by table_name, ordinal_position`,
}

// Schema lists the tables that can be read.
func (db *DB) Schema(ctx context.Context) ([]TableSchema, error) {
	rows, err := db.Reader.QueryContext(ctx, schemaQueries[db.Dialect])
	if err != nil {
		return nil, db.explain(err)
	}
	defer rows.Close()
	var tables []TableSchema
	for rows.Next() {
		var schema, name, serial string
		var column Column
		if err := rows.Scan(&schema, &name, &column.Name, &column.Type, &serial); err != nil {
			return nil, err
		}
		quoted := db.Quote(name)
		if schema != "" {
			quoted = db.Quote(schema) + "." + quoted
		}
		if len(tables) == 0 || tables[len(tables)-1].SQL != quoted {
			tables = append(tables, TableSchema{Name: name, SQL: quoted})
		}
		if serial != "" {
			tables[len(tables)-1].Serial = db.Quote(serial)
		}
		column.Type = strings.ToLower(column.Type)
		tables[len(tables)-1].Columns = append(tables[len(tables)-1].Columns, column)
	}
	return slices.Clip(tables), rows.Err()
}
