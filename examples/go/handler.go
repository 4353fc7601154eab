package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"strconv"
	"time"
)

const (
	maxBody      = 1 << 20
	replayWindow = 5 * time.Minute
)

type handler struct {
	secret []byte
	store  *store
	stored func()
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil {
		http.Error(w, "unreadable body", http.StatusBadRequest)
		return
	}
	if !h.authentic(r.Header, body) {
		http.Error(w, "bad signature", http.StatusUnauthorized)
		return
	}
	var event struct {
		Type string `json:"type"`
		Data struct {
			Transaction json.RawMessage `json:"transaction"`
		} `json:"data"`
	}
	if err := json.Unmarshal(body, &event); err != nil {
		http.Error(w, "not JSON", http.StatusBadRequest)
		return
	}
	if event.Type != "transaction.confirmed" {
		return // an error would count towards disabling the endpoint
	}
	// The 200 comes only once the row is durable. If this fails, Octane retries.
	if err := h.store.receive(r.Context(), event.Data.Transaction); err != nil {
		log.Print("storing an event: ", err)
		http.Error(w, "try again", http.StatusServiceUnavailable)
		return
	}
	h.stored()
}

// authentic checks the timestamp, and the signature over the bytes as they arrived.
func (h *handler) authentic(header http.Header, body []byte) bool {
	timestamp := header.Get("X-Octane-Timestamp")
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	if err != nil || time.Since(time.Unix(seconds, 0)).Abs() > replayWindow {
		return false
	}
	mac := hmac.New(sha256.New, h.secret)
	mac.Write([]byte(timestamp + "."))
	mac.Write(body)
	return hmac.Equal([]byte(header.Get("X-Octane-Signature")), []byte(hex.EncodeToString(mac.Sum(nil))))
}
