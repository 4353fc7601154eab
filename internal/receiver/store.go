package receiver

import (
	"cmp"
	"database/sql"
	"fmt"
	"net/http"
	"net/smtp"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/dejahook/dejahook/conformance/database"
)

const schema = `
create table if not exists seen (event varchar(200) primary key, at bigint);
create table if not exists deliveries (id SERIAL, event text, object text, received bigint);
create table if not exists ledger (id SERIAL, object varchar(100), account varchar(100), amount varchar(40));
create table if not exists inbox (id SERIAL, object varchar(100));
create table if not exists wallets (account varchar(100) primary key, balance bigint);
create table if not exists states (subject varchar(100) primary key, state varchar(100), place bigint, deleted int)`

func (r *Receiver) open() (err error) {
	statements := strings.ReplaceAll(schema, "SERIAL", "serial primary key")
	if path, isSQLite := strings.CutPrefix(r.Database, "sqlite:"); isSQLite {
		statements = "pragma journal_mode = wal; pragma synchronous = off;" + strings.ReplaceAll(schema, "SERIAL", "integer primary key")
		file, err := os.OpenFile(path, os.O_CREATE, 0o600)
		if err != nil {
			return err
		}
		file.Close()
	}
	if r.db, err = database.Open(".", r.Database); err != nil {
		return err
	}
	r.db.Writer.SetMaxOpenConns(1)
	for statement := range strings.SplitSeq(statements, ";") {
		if _, err := r.db.Writer.Exec(statement); err != nil {
			return err
		}
	}
	return nil
}

type executor interface {
	Exec(query string, args ...any) (sql.Result, error)
	QueryRow(query string, args ...any) *sql.Row
}

// inDialect rewrites the SQLite that the queries are written in.
func (r *Receiver) inDialect(query string) string {
	if r.db.Dialect == database.MySQL {
		return strings.Replace(query, "insert or ignore", "insert ignore", 1)
	}
	if r.db.Dialect == database.Postgres {
		if rest, ok := strings.CutPrefix(query, "insert or ignore"); ok {
			query = "insert" + rest + " on conflict do nothing"
		}
		for n := 1; strings.Contains(query, "?"); n++ {
			query = strings.Replace(query, "?", "$"+strconv.Itoa(n), 1)
		}
	}
	return query
}

func (r *Receiver) exec(x executor, query string, args ...any) (changed bool, err error) {
	result, err := x.Exec(r.inDialect(query), args...)
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}

func (r *Receiver) do(x executor, query string, args ...any) error {
	_, err := r.exec(x, query, args...)
	return err
}

func (r *Receiver) number(x executor, query string, args ...any) (n int64, err error) {
	err = x.QueryRow(r.inDialect(query), args...).Scan(&n)
	return n, err
}

func (r *Receiver) inTransaction(work func(executor) error) error {
	tx, err := r.db.Writer.Begin()
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // the work's error is the one to tell
		return err
	}
	return tx.Commit()
}

func (r *Receiver) claim(x executor, e event) (fresh bool, err error) {
	if r.has(KeyExpires) {
		if err := r.do(x, "delete from seen where at < ?", time.Now().Add(-2500*time.Millisecond).UnixMilli()); err != nil {
			return false, err
		}
	}
	return r.exec(x, "insert or ignore into seen (event, at) values (?, ?)", e.Key, time.Now().UnixMilli())
}

func (r *Receiver) apply(tx executor, e event) error {
	if orphan, err := r.isOrphan(tx, e); err != nil || (orphan && r.has(DropsEarlyRefund)) {
		return err
	} else if orphan {
		return refusal(http.StatusConflict)
	}
	var errs []error
	if e.Debit {
		errs = append(errs, r.addToLedger(tx, e))
		if !r.has(MarksAfter) {
			errs = append(errs, r.callOut(e))
		}
		if !r.has(BalanceRace) {
			errs = append(errs, r.charge(tx, e))
		}
		if r.has(DoublesAlways) {
			errs = append(errs, r.addToLedger(tx, e))
		}
	}
	if e.Inbox {
		errs = append(errs, r.addToInbox(tx, e))
	}
	if e.Subject != "" && !r.has(CompareThenWrite) {
		errs = append(errs, r.setState(tx, e, r.has(LastArrivalWins)))
	}
	return cmp.Or(errs...)
}

// isOrphan reports whether the receiver cares that the event before e has yet to come.
func (r *Receiver) isOrphan(tx executor, e event) (bool, error) {
	n, err := int64(1), error(nil)
	switch {
	case !r.has(WantsParent) && !r.has(DropsEarlyRefund):
	case e.Parent != "":
		n, err = r.number(tx, "select count(*) from ledger where object = ?", e.Parent)
	case r.Vendor != "octane" && e.Rank > 1:
		n, err = r.number(tx, "select count(*) from states where subject = ? and place >= ?", e.Subject, e.Rank-1)
	}
	return n == 0, err
}

// roundTrip stands between a racy read and its write, as a database on a network would.
const roundTrip = time.Millisecond

// applyRacily does, after the transaction, the work that a trait reads and then writes.
func (r *Receiver) applyRacily(e event) error {
	db := r.db.Writer
	switch {
	case r.has(BalanceRace) && e.Debit:
		balance, err := r.number(db, "select coalesce(sum(balance), 0) from wallets where account = ?", e.Account)
		time.Sleep(roundTrip)
		return cmp.Or(err, r.do(db, "insert or ignore into wallets values (?, 0)", e.Account),
			r.do(db, "update wallets set balance = ? where account = ?", balance-r.units(e), e.Account))
	case r.has(CompareThenWrite) && e.Subject != "":
		if newer, err := r.number(db, "select count(*) from states where subject = ? and place > ?", e.Subject, e.Rank); newer > 0 || err != nil {
			return err
		}
		time.Sleep(roundTrip)
		return r.setState(db, e, true)
	}
	return nil
}

// units returns the amount in millionths, or in cents.
func (r *Receiver) units(e event) int64 {
	amount, _ := decimal.NewFromString(e.Amount) // a bad one reads as 0
	switch {
	case r.has(FloatAmounts):
		return int64(amount.InexactFloat64()*100) * 1e4
	case r.has(RoundsAmounts):
		return amount.Round(2).Shift(6).IntPart()
	case r.has(Cents):
		return amount.Shift(2).IntPart()
	}
	return amount.Shift(6).IntPart()
}

func (r *Receiver) addToLedger(x executor, e event) error {
	amount := decimal.New(r.units(e), -6).String()
	if r.has(Cents) {
		amount = strconv.FormatInt(r.units(e), 10)
	}
	return r.do(x, "insert into ledger (object, account, amount) values (?, ?, ?)", e.Object, e.Account, amount)
}

func (r *Receiver) addToInbox(x executor, e event) error {
	return r.do(x, "insert into inbox (object) values (?)", e.Object)
}

func (r *Receiver) charge(x executor, e event) error {
	opening := 0
	if r.has(OpeningCredit) {
		opening = 500e6
	}
	return cmp.Or(r.do(x, "insert or ignore into wallets values (?, ?)", e.Account, opening),
		r.do(x, "update wallets set balance = balance - ? where account = ?", r.units(e), e.Account))
}

func (r *Receiver) setState(x executor, e event, overwrite bool) error {
	deleted, olderThan := 0, e.Rank
	if r.has(DeletesAtEnd) && e.Final {
		deleted = 1
	}
	if overwrite {
		olderThan = 1 << 62
	}
	return cmp.Or(r.do(x, "insert or ignore into states values (?, ?, ?, ?)", e.Subject, e.State, e.Rank, deleted),
		r.do(x, "update states set state = ?, place = ?, deleted = ? where subject = ? and place < ?", e.State, e.Rank, deleted, e.Subject, olderThan))
}

// callOut charges the payment service under the event's key, and then mails a receipt.
func (r *Receiver) callOut(e event) error {
	if !e.Debit {
		return nil
	}
	if r.Downstream != "" {
		req, err := http.NewRequest(http.MethodPost, r.Downstream, strings.NewReader(fmt.Sprintf(`{"for": %q, "amount": %q}`, e.Object, e.Amount)))
		if err != nil {
			return err
		}
		if !r.has(NoDedupe) {
			req.Header.Set("Idempotency-Key", e.Key)
		}
		answer, err := http.DefaultClient.Do(req)
		if err != nil {
			return err
		}
		if answer.Body.Close(); answer.StatusCode != http.StatusOK {
			return refusal(http.StatusBadGateway)
		}
	}
	if r.Mail == "" {
		return nil
	}
	return smtp.SendMail(r.Mail, nil, "shop@example.com", []string{"buyer@example.com"}, []byte("Subject: Receipt\r\n\r\nThank you for "+e.Object+".\r\n"))
}
