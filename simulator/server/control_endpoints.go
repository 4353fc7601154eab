package server

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/gorilla/mux"

	"github.com/dejahook/dejahook/simulator"
)

type endpointView struct {
	ID       string `json:"id"`
	URL      string `json:"url"`
	Enabled  bool   `json:"enabled"`
	Failures int    `json:"failures"`
	// Events is empty where the endpoint gets all.
	Events []string `json:"events"`
}

type endpointRequest struct {
	URL     string   `json:"url"`
	Secret  string   `json:"secret"`
	Events  []string `json:"events"`
	Enabled *bool    `json:"enabled"`
}

func (e *endpoint) view() endpointView {
	s, health := e.current(), e.Health()
	view := endpointView{ID: e.id, URL: s.where, Enabled: health.Enabled, Failures: health.Failures, Events: []string{}}
	for _, kind := range s.subscribed {
		view.Events = append(view.Events, kind.Name)
	}
	return view
}

func (v *Vendor) endpoint(id string) (*endpoint, error) {
	all := v.allEndpoints()
	if i := slices.IndexFunc(all, func(e *endpoint) bool { return e.id == id }); i >= 0 {
		return all[i], nil
	}
	return nil, refusal{http.StatusNotFound, "no such endpoint"}
}

func (v *Vendor) getEndpoints(*http.Request) ([]endpointView, error) {
	views := []endpointView{}
	for _, e := range v.allEndpoints() {
		views = append(views, e.view())
	}
	return views, nil
}

// change returns s with what a request sets.
func (v *Vendor) change(r *http.Request, s settings) (changed settings, enabled *bool, err error) {
	var request endpointRequest
	if err := read(r, &request); err != nil {
		return s, nil, err
	}
	if s.target.Secret = cmp.Or(request.Secret, s.target.Secret); request.URL != "" {
		// The config's headers can hold a token, which is for the config's receiver alone.
		if !slices.Contains(v.options.Target.URLs, request.URL) {
			s.target.Headers = nil
		}
		s.target.URLs = []string{request.URL}
	}
	if request.Events != nil {
		s.subscribed, err = v.options.Profile.SelectAll(request.Events)
	}
	return s, request.Enabled, err
}

func (e *endpoint) turn(on *bool) endpointView {
	switch {
	case on == nil:
	case !*on:
		e.Disable("turned off through the control API")
	case !e.Health().Enabled:
		e.Enable()
	}
	return e.view()
}

func (v *Vendor) postEndpoint(r *http.Request) (endpointView, error) {
	defaults := settings{target: v.options.Target}
	defaults.target.URLs = nil
	s, enabled, err := v.change(r, defaults)
	if err != nil {
		return endpointView{}, err
	}
	e, err := v.addEndpoint(s.target, s.subscribed)
	if err != nil {
		return endpointView{}, err
	}
	return e.turn(enabled), nil
}

func (v *Vendor) patchEndpoint(r *http.Request) (endpointView, error) {
	e, err := v.endpoint(mux.Vars(r)["id"])
	if err != nil {
		return endpointView{}, err
	}
	s, enabled, err := v.change(r, e.current())
	if err != nil {
		return endpointView{}, err
	}
	sender, err := simulator.NewSender(v.options.Profile, s.target)
	if err != nil {
		return endpointView{}, err
	}
	s.where = sender.Where(0)
	e.Save(sender)
	e.mu.Lock()
	e.settings = s
	e.mu.Unlock()
	return e.turn(enabled), nil
}

func (v *Vendor) enableEndpoint(r *http.Request) (endpointView, error) {
	e, err := v.endpoint(mux.Vars(r)["id"])
	if err != nil {
		return endpointView{}, err
	}
	e.Enable()
	return e.view(), nil
}
