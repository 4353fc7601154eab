package simulator

import (
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// pathsOf returns the places where the kind's body has a variable and sample has a value.
func (k *EventKind) pathsOf(variable, sample string) []string {
	paths := k.places(variable)
	if k.profile.Batch != nil && gjson.Parse(sample).IsArray() {
		for i := range paths {
			paths[i] = "0." + paths[i]
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !k.profile.find(sample, path).Exists() })
}

// places returns where the kind's body has a variable.
func (k *EventKind) places(variable string) []string {
	const marker = "dejahook-marker"
	marked := *k
	marked.body = slices.Clone(k.body)
	for i, s := range marked.body {
		if s.name == variable {
			if marked.body[i] = (segment{literal: s.literal + marker}); s.escaping == bare {
				marked.body[i].literal = s.literal + `"` + marker + `"`
			}
		}
	}
	var paths []string
	var walk func(prefix string, value gjson.Result)
	walk = func(prefix string, value gjson.Result) {
		value.ForEach(func(key, child gjson.Result) bool {
			if path := prefix + gjson.Escape(key.String()); child.Type == gjson.JSON {
				walk(path+".", child)
			} else if child.Str == marker {
				paths = append(paths, path)
			}
			return true
		})
	}
	if body := string((&frame{event: marked.New()}).renderEvent()); k.profile.sendsJSON() {
		walk("", gjson.Parse(body))
	} else {
		for field := range strings.SplitSeq(body, "&") {
			if name, isMarked := strings.CutSuffix(field, "="+marker); isMarked {
				paths = append(paths, name)
			}
		}
	}
	return paths
}

// find locates a value in a body: by its path in JSON, or by its name in a form.
func (p *Profile) find(body, path string) gjson.Result {
	if p.sendsJSON() {
		return gjson.Get(body, path)
	}
	start := strings.Index("&"+body, "&"+path+"=")
	if start < 0 {
		return gjson.Result{}
	}
	start += len(path) + 1
	raw, _, _ := strings.Cut(body[start:], "&")
	value, _ := url.QueryUnescape(raw) // a bad escape reads as empty
	return gjson.Result{Type: gjson.String, Raw: raw, Str: value, Index: start}
}
