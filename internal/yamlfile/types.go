package yamlfile

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// Entry is one key of a Map, with its value.
type Entry[V any] struct {
	Key   string
	Value V
}

// Map is a mapping that keeps the order of the file.
type Map[V any] []Entry[V]

type orderedMap interface{ ValueType() reflect.Type }

// ValueType returns V.
func (Map[V]) ValueType() reflect.Type { return reflect.TypeFor[V]() }

// Get returns the value of key.
func (m Map[V]) Get(key string) (value V, ok bool) {
	for _, entry := range m {
		if entry.Key == key {
			return entry.Value, true
		}
	}
	return value, false
}

// Keys returns the keys in order.
func (m Map[V]) Keys() []string {
	keys := make([]string, len(m))
	for i, entry := range m {
		keys[i] = entry.Key
	}
	return keys
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (m *Map[V]) UnmarshalYAML(n *yaml.Node) error {
	*m = make(Map[V], len(n.Content)/2)
	for i := range *m {
		(*m)[i].Key = n.Content[2*i].Value
		if err := n.Content[2*i+1].Decode(&(*m)[i].Value); err != nil {
			return err
		}
	}
	return nil
}

// Duration is a length of time written as 500ms, 5s, 2m, 72h or 3d.
type Duration time.Duration

// ParseDuration reads a Duration. Letter case and spaces do not matter.
func ParseDuration(text string) (time.Duration, error) {
	plain := strings.ToLower(strings.Join(strings.Fields(text), ""))
	if number, ok := strings.CutSuffix(plain, "d"); ok {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil {
			plain = fmt.Sprint(days*24, "h")
		}
	}
	d, err := time.ParseDuration(plain)
	if err != nil || d < 0 {
		return 0, fmt.Errorf("%q is not a duration; write a number and a unit, such as 500ms, 5s, 2m, 1h or 3d", text)
	}
	return d, nil
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (d *Duration) UnmarshalYAML(n *yaml.Node) error {
	parsed, err := ParseDuration(n.Value)
	*d = Duration(parsed)
	return err
}

// Std returns d as a time.Duration.
func (d Duration) Std() time.Duration { return time.Duration(d) }

// String writes d with no empty units: 2m, not 2m0s.
func (d Duration) String() string {
	text := d.Std().String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// MarshalYAML implements yaml.Marshaler.
func (m Map[V]) MarshalYAML() (any, error) {
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	for _, entry := range m {
		var key, value yaml.Node
		key.SetString(entry.Key)
		if err := value.Encode(entry.Value); err != nil {
			return nil, err
		}
		mapping.Content = append(mapping.Content, &key, &value)
	}
	return mapping, nil
}
