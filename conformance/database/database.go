// Package database opens the receiver's database and binds variables into SQL. The program must
// register the drivers that it wants: "sqlite", "pgx" and "mysql".
package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// Dialect is a kind of database, and the name of its driver.
type Dialect string

// The dialects.
const (
	SQLite   Dialect = "sqlite"
	Postgres Dialect = "pgx"
	MySQL    Dialect = "mysql"
)

// DB is a database that is connected to on first use.
type DB struct {
	Dialect Dialect
	// Reader cannot write in SQLite. Elsewhere, Query's transaction sees to that.
	Reader, Writer *sql.DB

	file string
}

// Open reads a URL such as sqlite:./app.db, postgres://... or mysql://..., with relative paths
// starting at dir. Its errors never quote the URL, which can hold a password.
func Open(dir, address string) (*DB, error) {
	db := &DB{}
	var dsn, readOnly string
	switch scheme, rest, _ := strings.Cut(address, ":"); strings.ToLower(scheme) {
	case "sqlite", "sqlite3":
		path, _, _ := strings.Cut(strings.TrimPrefix(rest, "//"), "?")
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		// mode=rw never creates the file, yet can finish a journal that a crash left behind.
		dsn = "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?mode=rw&_pragma=busy_timeout(5000)"
		db.Dialect, db.file, readOnly = SQLite, path, "&_pragma=query_only(1)"
	case "postgres", "postgresql":
		db.Dialect, dsn = Postgres, address
	case "mysql", "mariadb":
		u, err := url.Parse(address)
		if err != nil {
			return nil, errors.New("not a URL; write mysql://user:password@host:3306/name, with symbols in the password percent-encoded")
		}
		password, _ := u.User.Password()
		host := net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "3306"))
		db.Dialect, dsn = MySQL, fmt.Sprintf("%s:%s@tcp(%s)/%s?%s", u.User.Username(), password, host, strings.TrimPrefix(u.Path, "/"), u.RawQuery)
	default:
		return nil, errors.New("a database's URL starts with sqlite:, postgres:// or mysql://, as in sqlite:./app.db")
	}
	var err error
	if db.Reader, err = sql.Open(string(db.Dialect), dsn+readOnly); err != nil {
		return nil, err
	}
	db.Reader.SetMaxIdleConns(4)
	db.Writer, err = sql.Open(string(db.Dialect), dsn)
	return db, err
}

// Close ends the connections.
func (db *DB) Close() error { return errors.Join(db.Reader.Close(), db.Writer.Close()) }

// Query runs a statement that cannot write.
func (db *DB) Query(ctx context.Context, s Statement, vars map[string]string) (Table, error) {
	tx, err := db.Reader.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return Table{}, db.explain(err)
	}
	defer func() { _ = tx.Rollback() }() // there is nothing to lose
	rows, err := tx.QueryContext(ctx, s.text, s.args(vars)...)
	if err != nil {
		return Table{}, db.explain(err)
	}
	return db.collect(rows)
}

// Exec runs a statement that may write, and returns the rows that it gives.
func (db *DB) Exec(ctx context.Context, s Statement, vars map[string]string) (Table, error) {
	rows, err := db.Writer.QueryContext(ctx, s.text, s.args(vars)...)
	if err != nil {
		return Table{}, db.explain(err)
	}
	return db.collect(rows)
}

func (db *DB) explain(err error) error {
	if _, missing := os.Stat(db.file); db.file != "" && missing != nil {
		return fmt.Errorf("the database %s does not exist; relative paths start at the config file", db.file)
	}
	return err
}
