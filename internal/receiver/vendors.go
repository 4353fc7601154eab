package receiver

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Secret suits all three core vendors.
const Secret = "whsec_ZGVqYWhvb2stZGVtby1zZWNyZXQtMDAx"

// event is what the receiver makes of a request.
type event struct {
	Key, Object, Account, Amount, Parent string
	// Debit and Inbox say which lines it causes. State, if set, is the new state of Subject at Rank.
	Debit, Inbox, Final bool
	Subject, State      string
	Rank                int64
	// Second is the whole second that it happened in.
	Second string
	known  bool
}

// signed returns the signature that a request carries, the one that it should, and its timestamp.
func (r *Receiver) signed(h http.Header, body []byte) (got, want, ts string) {
	if r.has(VerifiesReencoded) {
		var compact bytes.Buffer
		_ = json.Compact(&compact, body) // a body that is not JSON then fails the comparison
		body = compact.Bytes()
	}
	sum := func(key []byte, prefix string) []byte {
		mac := hmac.New(sha256.New, key)
		mac.Write(append([]byte(prefix), body...))
		return mac.Sum(nil)
	}
	if r.Vendor == "iosor" {
		key, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(Secret, "whsec_")) // it is a constant
		ts = h.Get("Webhook-Timestamp")
		return h.Get("Webhook-Signature"), "v1," + base64.StdEncoding.EncodeToString(sum(key, h.Get("Webhook-Id")+"."+ts+".")), ts
	}
	prefix := "X-Webhook-"
	if r.Vendor == "octane" {
		prefix = "X-Octane-"
	}
	ts = h.Get(prefix + "Timestamp")
	return h.Get(prefix + "Signature"), hex.EncodeToString(sum([]byte(Secret), ts+".")), ts
}

func (r *Receiver) verify(h http.Header, body []byte) bool {
	got, want, ts := r.signed(h, body)
	seconds, _ := strconv.ParseInt(ts, 10, 64) // a bad one reads as 1970
	switch {
	case r.has(NoVerify), r.has(SignatureOptional) && got == "":
		return true
	case !r.has(NoWindow) && time.Since(time.Unix(seconds, 0)).Abs() > 5*time.Minute:
		return false
	case r.has(SignaturePrefix):
		return len(got) > 8 && strings.HasPrefix(want, got)
	}
	return hmac.Equal([]byte(got), []byte(want))
}

func (r *Receiver) parse(h http.Header, body []byte) event {
	get := func(path string) string { return gjson.GetBytes(body, path).String() }
	var e event
	var at time.Time
	switch r.Vendor {
	case "octane":
		const txn = "data.transaction."
		at, _ = time.Parse(time.RFC3339, get(txn+"created_at")) // a bad one ranks oldest
		e = event{Key: get("id"), Object: get(txn + "id"), Account: get(txn + "card_id"), Amount: get(txn + "fees.total_amount"), Parent: get(txn + "correction_reference_id")}
		e.known = get("type") == "transaction.confirmed"
		e.Debit, e.Subject, e.State, e.Rank = true, e.Account, e.Object, at.UnixMilli()
	case "iosor":
		kind := get("type")
		at, _ = time.Parse(time.RFC3339, get("timestamp"))
		e = event{Key: get("id"), Object: get("data.message_id"), Account: get("data.account_id"), Amount: get("data.amount")}
		e.Debit, e.Inbox = kind == "message.delivered", kind == "message.delivered" || kind == "message.received"
		e.Rank = map[string]int64{"message.queued": 1, "message.sent": 2, "message.delivered": 3}[kind]
		if e.known = e.Inbox || e.Rank > 0; e.Rank > 0 {
			e.Subject, e.State, e.Final = e.Object, strings.ToUpper(get("data.status")), e.Debit
		}
	default:
		kind := h.Get("X-Webhook-Event")
		e = event{Object: get("jobId"), Account: get("apiKeyId"), Amount: get("durationSeconds"), Debit: kind == "job.completed"}
		if e.Rank = map[string]int64{"spending.warning": 1, "spending.exhausted": 2}[kind]; e.Rank > 0 {
			e.Object, e.Subject, e.State, e.Inbox, e.Final = e.Account, e.Account, kind, e.Rank == 2, e.Rank == 2
		}
		e.Key, e.known = kind+" "+e.Object, e.Debit || e.Rank > 0 || kind == "job.failed"
	}
	e.Second = at.Format(time.DateTime)
	e.Key = r.key(e, h, body)
	return e
}

func (r *Receiver) key(e event, h http.Header, body []byte) string {
	switch {
	case r.has(KeyOnSignature):
		got, _, _ := r.signed(h, body)
		return got
	case r.has(KeyOnBody):
		sum := sha256.Sum256(body)
		return hex.EncodeToString(sum[:])
	case r.has(KeyTooBroad):
		return e.Account + e.Amount + e.Second
	case r.has(KeyOnObject), r.API != "" && !r.has(SyncHasOwnKeys):
		return e.Object
	}
	return e.Key
}
