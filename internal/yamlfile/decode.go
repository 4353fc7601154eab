package yamlfile

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/dejahook/dejahook/internal/suggest"
)

// Decode fills out from d. Unknown keys, repeated keys and values of the wrong kind are errors.
func Decode[T any](d *Doc, out *T) error {
	if err := d.check(d.root, reflect.TypeFor[T](), "the file"); err != nil {
		return err
	}
	if err := d.root.Decode(out); err != nil {
		return d.errorAt(d.root, err)
	}
	return nil
}

// check holds a node against the type it will fill. It also puts keys in the type's letter
// case, and wraps a lone value where a list is expected.
func (d *Doc) check(n *yaml.Node, t reflect.Type, name string) error {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if isNull(n) || t == reflect.TypeFor[yaml.Node]() {
		return nil
	}
	blank := reflect.New(t).Interface()
	if m, ok := blank.(orderedMap); ok {
		return d.checkMapping(n, name, func(*yaml.Node) (reflect.Type, error) { return m.ValueType(), nil })
	}
	if _, custom := blank.(yaml.Unmarshaler); custom && n.Kind == yaml.ScalarNode {
		return d.checkScalar(n, t, name)
	}
	switch t.Kind() {
	case reflect.Struct:
		return d.checkMapping(n, name, func(key *yaml.Node) (reflect.Type, error) { return fieldType(t, key) })
	case reflect.Slice:
		if n.Kind != yaml.SequenceNode {
			item := *n
			*n = yaml.Node{Kind: yaml.SequenceNode, Line: n.Line, Content: []*yaml.Node{&item}}
		}
		for _, item := range n.Content {
			if err := d.check(item, t.Elem(), name); err != nil {
				return err
			}
		}
		return nil
	default:
		return d.checkScalar(n, t, name)
	}
}

func (d *Doc) checkScalar(n *yaml.Node, t reflect.Type, name string) error {
	if n.Kind != yaml.ScalarNode {
		return d.errorAt(n, fmt.Errorf("%s takes a single value; put it in quotes if it starts with { or [", name))
	}
	err := n.Decode(reflect.New(t).Interface())
	if _, wrongKind := errors.AsType[*yaml.TypeError](err); wrongKind || (t.Kind() == reflect.Int && n.ShortTag() == "!!float") {
		want := "a whole number"
		if t.Kind() == reflect.Bool {
			want = "true or false"
		}
		err = fmt.Errorf("%q is not %s", n.Value, want)
	}
	if err == nil && t.Kind() == reflect.Int && strings.HasPrefix(n.Value, "-") {
		err = fmt.Errorf("%s is below zero", n.Value)
	}
	if err != nil {
		return d.errorAt(n, fmt.Errorf("%s: %w", name, err))
	}
	return nil
}

func (d *Doc) checkMapping(n *yaml.Node, name string, typeOf func(key *yaml.Node) (reflect.Type, error)) error {
	if n.Kind != yaml.MappingNode {
		return d.errorAt(n, fmt.Errorf("%s must hold 'key: value' lines", name))
	}
	seen := map[string]int{}
	for i := 0; i < len(n.Content); i += 2 {
		key := n.Content[i]
		t, err := typeOf(key)
		if err != nil {
			return d.errorAt(key, err)
		}
		if line, twice := seen[key.Value]; twice {
			return d.errorAt(key, fmt.Errorf("%q is already set on line %d; remove one", key.Value, line))
		}
		seen[key.Value] = key.Line
		if err := d.check(n.Content[i+1], t, key.Value); err != nil {
			return err
		}
	}
	return nil
}

func fieldType(t reflect.Type, key *yaml.Node) (reflect.Type, error) {
	var names []string
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if name == "" || name == "-" {
			continue
		}
		if strings.EqualFold(name, key.Value) {
			key.Value = name
			return field.Type, nil
		}
		names = append(names, name)
	}
	return nil, suggest.Check("key", key.Value, names)
}
