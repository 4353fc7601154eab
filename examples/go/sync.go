package main

import (
	"context"
	"crypto/hmac"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"
)

// syncRange is how far back a sync compares, as Octane advises.
const syncRange = 7 * 24 * time.Hour

// syncer reconciles with Octane's pull API.
type syncer struct {
	api, key string
	store    *store
	stored   func()
	one      sync.Mutex // Octane asks for one sync at a time for each key
}

func (s *syncer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.key == "" || !hmac.Equal([]byte(r.Header.Get("Authorization")), []byte("Bearer "+s.key)) {
		http.Error(w, "bad token", http.StatusUnauthorized)
	} else if err := s.sync(r.Context()); err != nil {
		log.Print("syncing: ", err)
		http.Error(w, "the sync failed", http.StatusBadGateway)
	}
}

func (s *syncer) sync(ctx context.Context) error {
	s.one.Lock()
	defer s.one.Unlock()
	since := time.Now().Add(-syncRange).UTC().Truncate(time.Second)
	// Read before pulling: a transaction that arrives meanwhile may be on no page, and is no void.
	unlisted, err := s.store.recent(ctx, since)
	if err != nil {
		return err
	}
	for query := (url.Values{"from": {since.Format(time.RFC3339)}, "limit": {"100"}}); ; {
		page, err := s.page(ctx, query)
		if err != nil {
			return err
		}
		for _, record := range page.Data {
			var t transaction
			if err := json.Unmarshal(record, &t); err != nil {
				return err
			}
			if !unlisted[t.ID] { // a new one takes the webhook's path, under the same key
				if err := s.store.receive(ctx, record); err != nil {
					return err
				}
			}
			delete(unlisted, t.ID)
		}
		if s.stored(); page.NextCursor == "" {
			break
		}
		query.Set("cursor", page.NextCursor)
	}
	for id := range unlisted {
		if err := s.store.void(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

type page struct {
	Data       []json.RawMessage `json:"data"`
	NextCursor string            `json:"next_cursor"`
}

var client = &http.Client{Timeout: 30 * time.Second}

func (s *syncer) page(ctx context.Context, query url.Values) (p page, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.api+"/v1/transactions?"+query.Encode(), nil)
	if err != nil {
		return p, err
	}
	request.Header.Set("Authorization", "Bearer "+s.key)
	response, err := client.Do(request)
	if err != nil {
		return p, err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		err = json.NewDecoder(response.Body).Decode(&p)
		return p, err
	case http.StatusTooManyRequests:
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // with none, wait a second
		select {
		case <-time.After(time.Duration(max(seconds, 1)) * time.Second):
			return s.page(ctx, query)
		case <-ctx.Done():
			return p, ctx.Err()
		}
	}
	return p, fmt.Errorf("the API answered %s", response.Status)
}
