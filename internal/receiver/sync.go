package receiver

import (
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/tidwall/gjson"
)

// sync applies what Octane's pull API lists, and takes what it does not list out of the ledger.
func (r *Receiver) sync() error {
	unlisted, err := r.ledgerObjects()
	for cursor := ""; err == nil; {
		var page gjson.Result
		if page, err = r.page(cursor); err != nil {
			return err
		}
		for _, record := range page.Get("data").Array() {
			id := record.Get("id").Str
			e := r.parse(nil, fmt.Appendf(nil, `{"id": "pulled-%s", "type": "transaction.confirmed", "data": {"transaction": %s}}`, id, record.Raw))
			if delete(unlisted, id); e.Parent == "" || !r.has(SyncSkipsRefunds) {
				if err := r.handle(r.closing, e); err != nil {
					return err
				}
			}
		}
		if cursor = page.Get("next_cursor").Str; cursor == "" || r.has(SyncReadsOnePage) {
			break
		}
	}
	for id := range unlisted {
		if err == nil && !r.has(SyncIgnoresVoids) {
			err = r.do(r.db.Writer, "delete from ledger where object = ?", id)
		}
	}
	return err
}

func (r *Receiver) ledgerObjects() (map[string]bool, error) {
	rows, err := r.db.Writer.Query("select object from ledger")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	objects := map[string]bool{}
	for rows.Next() {
		var object string
		if err := rows.Scan(&object); err != nil {
			return nil, err
		}
		objects[object] = true
	}
	return objects, rows.Err()
}

func (r *Receiver) page(cursor string) (gjson.Result, error) {
	request, err := http.NewRequestWithContext(r.closing, http.MethodGet, r.API+"/v1/transactions?cursor="+cursor, nil)
	if err != nil {
		return gjson.Result{}, err
	}
	request.Header.Set("Authorization", "Bearer any")
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		return gjson.Result{}, err
	}
	defer answer.Body.Close()
	if answer.StatusCode == http.StatusTooManyRequests {
		wait, _ := time.ParseDuration(answer.Header.Get("Retry-After") + "s") // with none, it is not waited for
		if r.has(SyncRetriesAtOnce) {
			wait = 100 * time.Millisecond
		}
		time.Sleep(wait)
		return r.page(cursor)
	}
	body, err := io.ReadAll(answer.Body)
	return gjson.ParseBytes(body), err
}
