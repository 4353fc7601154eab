package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/shopspring/decimal"
	_ "modernc.org/sqlite"
)

// Money is a whole number of millionths, as Octane sends six decimals.
const schema = `
create table if not exists queue  (transaction_id text primary key, body text not null, state text not null default 'waiting');
create index if not exists queue_waiting on queue (state) where state = 'waiting';
create table if not exists ledger (transaction_id text primary key, card_id text not null, micros bigint not null,
                                   created_at bigint not null, corrects text, void boolean not null default false);
create table if not exists cards  (id text primary key, balance bigint not null, last_transaction text not null, last_at bigint not null)`

type transaction struct {
	ID        string    `json:"id"`
	CardID    string    `json:"card_id"`
	CreatedAt time.Time `json:"created_at"`
	Corrects  *string   `json:"correction_reference_id"`
	Fees      struct {
		TotalAmount decimal.Decimal `json:"total_amount"`
	} `json:"fees"`
}

type store struct{ db *sql.DB }

func openStore(ctx context.Context, url string) (*store, error) {
	driver, statements := "pgx", "select pg_advisory_xact_lock(1);"+schema // replicas may start together
	if path, isFile := strings.CutPrefix(url, "sqlite:"); isFile {
		driver, url, statements = "sqlite", path+"?_pragma=journal_mode(wal)&_pragma=busy_timeout(5000)", schema
	}
	db, err := sql.Open(driver, url)
	if err != nil {
		return nil, err
	}
	if db.SetMaxIdleConns(8); driver == "sqlite" {
		db.SetMaxOpenConns(1) // it has one writer anyway, and a queue is fairer than its lock
	}
	_, err = db.ExecContext(ctx, statements)
	return &store{db}, err
}

// receive queues a transaction. The primary key is the dedupe: there is no look before the
// insert, so two copies cannot both get through.
func (s *store) receive(ctx context.Context, body json.RawMessage) error {
	var t struct {
		ID string `json:"id"`
	}
	if err := json.Unmarshal(body, &t); err != nil || t.ID == "" {
		return errors.Join(errors.New("the transaction has no id"), err)
	}
	_, err := s.db.ExecContext(ctx, `insert into queue (transaction_id, body) values ($1, $2) on conflict do nothing`, t.ID, string(body))
	return err
}

// applyNext does the work for one waiting row. The mark and the effects share a database
// transaction, so a crash leaves all of them or none.
func (s *store) applyNext(ctx context.Context) (found bool, err error) {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return false, err
	}
	defer func() { _ = tx.Rollback() }() // it does nothing after Commit

	// Of two replicas that pick one row, the second finds it no longer waiting.
	var id, body string
	err = tx.QueryRowContext(ctx, `update queue set state = 'done' where state = 'waiting'
		and transaction_id = (select transaction_id from queue where state = 'waiting' limit 1) returning transaction_id, body`).Scan(&id, &body)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	var t transaction
	if json.Unmarshal([]byte(body), &t) != nil {
		// Kept for a person to look at, so that it does not block the rows behind it.
		_, err = tx.ExecContext(ctx, `update queue set state = 'unreadable' where transaction_id = $1`, id)
	} else {
		err = debit(ctx, tx, t)
	}
	if err != nil {
		return false, err
	}
	return true, tx.Commit()
}

func debit(ctx context.Context, tx *sql.Tx, t transaction) error {
	micros, at := t.Fees.TotalAmount.Shift(6).IntPart(), t.CreatedAt.UnixMicro()
	if _, err := tx.ExecContext(ctx, `insert into ledger (transaction_id, card_id, micros, created_at, corrects) values ($1, $2, $3, $4, $5)`,
		t.ID, t.CardID, micros, at, t.Corrects); err != nil {
		return err
	}
	// One statement moves the balance and keeps the newest transaction, in whatever order they come.
	_, err := tx.ExecContext(ctx, `insert into cards values ($1, $2, $3, $4) on conflict (id) do update set
		balance = cards.balance + excluded.balance,
		last_transaction = case when excluded.last_at > cards.last_at then excluded.last_transaction else cards.last_transaction end,
		last_at = case when excluded.last_at > cards.last_at then excluded.last_at else cards.last_at end`,
		t.CardID, -micros, t.ID, at)
	return err
}

// recent returns the transactions since a time that are not known to be void.
func (s *store) recent(ctx context.Context, since time.Time) (map[string]bool, error) {
	rows, err := s.db.QueryContext(ctx, `select transaction_id from ledger where created_at >= $1 and not void`, since.UnixMicro())
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	ids := map[string]bool{}
	for rows.Next() {
		var id string
		if err := rows.Scan(&id); err != nil {
			return nil, err
		}
		ids[id] = true
	}
	return ids, rows.Err()
}

// void flags a transaction and gives its amount back, once.
func (s *store) void(ctx context.Context, id string) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // it does nothing after Commit
	var card string
	var micros int64
	err = tx.QueryRowContext(ctx, `update ledger set void = true where transaction_id = $1 and not void returning card_id, micros`, id).Scan(&card, &micros)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `update cards set balance = balance + $1 where id = $2`, micros, card); err != nil {
		return err
	}
	return tx.Commit()
}
