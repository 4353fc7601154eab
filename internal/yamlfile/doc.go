// Package yamlfile reads the YAML that users write, and words every mistake as "file:line: cause".
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Limits on one file. Nodes are counted with aliases expanded, which stops an alias bomb.
const (
	MaxBytes = 4 << 20
	maxNodes = 200_000
	maxDepth = 64
)

// Doc is a parsed file, or a part of one.
type Doc struct {
	Name string
	root *yaml.Node
}

// Read parses the file at path.
func Read(path string) (*Doc, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

var syntaxLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// Parse parses data; name is what errors call it.
func Parse(name string, data []byte) (*Doc, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s: larger than the limit of %d MiB", name, MaxBytes>>20)
	}
	doc := &Doc{Name: name}
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var file yaml.Node
		err := decoder.Decode(&file)
		switch {
		case errors.Is(err, io.EOF) && doc.root == nil:
			return nil, fmt.Errorf("%s:1: the file is empty", name)
		case errors.Is(err, io.EOF):
			budget := maxNodes
			doc.root, err = doc.flatten(doc.root, &budget, 0)
			return doc, err
		case err != nil:
			return nil, syntaxError(name, err)
		case isNull(file.Content[0]):
		case doc.root != nil:
			return nil, doc.errorAt(&file, errors.New("a second YAML document starts here; keep one in a file"))
		default:
			doc.root = file.Content[0]
		}
	}
}

func syntaxError(name string, err error) error {
	place, cause := name, err.Error()
	if m := syntaxLine.FindStringSubmatch(cause); m != nil {
		cause = cause[len(m[0]):]
		if m[1] != "" {
			place += ":" + m[1]
		} else if strings.HasPrefix(cause, "found") || strings.HasPrefix(cause, "mapping") {
			place += ":1" // the parser leaves the first line's number out
		}
	}
	hint := "check the indentation, and quote a value that holds ': ' or starts with a symbol"
	switch {
	case strings.Contains(cause, "UTF-8"):
		hint = "save the file as UTF-8"
	case strings.Contains(cause, "cannot start any token"), strings.Contains(cause, "tab"):
		hint = "indent with spaces, not tabs, and quote a value that starts with a symbol"
	}
	return fmt.Errorf("%s: not valid YAML: %s; %s", place, cause, hint)
}

// flatten copies the tree with aliases and "<<" merges resolved.
func (d *Doc) flatten(n *yaml.Node, budget *int, depth int) (*yaml.Node, error) {
	if *budget--; *budget < 0 || depth > maxDepth {
		return nil, d.errorAt(n, fmt.Errorf("past the limit of %d values or %d levels, aliases included", maxNodes, maxDepth))
	}
	if n.Kind == yaml.AliasNode {
		return d.flatten(n.Alias, budget, depth+1)
	}
	flat := *n
	flat.Content = make([]*yaml.Node, len(n.Content))
	for i, child := range n.Content {
		var err error
		if flat.Content[i], err = d.flatten(child, budget, depth+1); err != nil {
			return nil, err
		}
	}
	if i := indexOf(&flat, "<<"); i >= 0 {
		base := flat.Content[i+1]
		flat.Content = slices.Delete(flat.Content, i, i+2)
		return merge(base, &flat), nil
	}
	return &flat, nil
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

func indexOf(mapping *yaml.Node, key string) int {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

// Over returns base with d laid over it. Mappings merge key by key, and null removes a key.
func (d *Doc) Over(base *Doc) *Doc { return &Doc{Name: d.Name, root: merge(base.root, d.root)} }

func merge(base, over *yaml.Node) *yaml.Node {
	if base.Kind != yaml.MappingNode || over.Kind != yaml.MappingNode {
		return over
	}
	merged := *over
	merged.Content = slices.Clone(base.Content)
	for i := 0; i < len(over.Content); i += 2 {
		key, value := over.Content[i], over.Content[i+1]
		switch at := indexOf(&merged, key.Value); {
		case at < 0:
			merged.Content = append(merged.Content, key, value)
		case isNull(value):
			merged.Content = slices.Delete(merged.Content, at, at+2)
		default:
			merged.Content[at], merged.Content[at+1] = key, merge(merged.Content[at+1], value)
		}
	}
	return &merged
}

// find follows keys and list indexes as far as they exist. It returns the value reached, the
// node that names it, and whether the whole path exists.
func (d *Doc) find(path []string) (value, label *yaml.Node, whole bool) {
	value, label = d.root, d.root
	for _, step := range path {
		if i := indexOf(value, step); i >= 0 {
			value, label = value.Content[i+1], value.Content[i]
		} else if i, err := strconv.Atoi(step); err == nil && value.Kind == yaml.SequenceNode && i < len(value.Content) {
			value, label = value.Content[i], value.Content[i]
		} else {
			return value, label, false
		}
	}
	return value, label, true
}

// Part returns the value at path, or nil if there is none.
func (d *Doc) Part(path ...string) *Doc {
	if value, _, whole := d.find(path); whole {
		return &Doc{Name: d.Name, root: value}
	}
	return nil
}

// Scalar returns the text of a document that is a single value.
func (d *Doc) Scalar() (string, bool) { return d.root.Value, d.root.Kind == yaml.ScalarNode }

// Place returns "file:line" for path, or for its nearest parent that exists.
func (d *Doc) Place(path ...string) string {
	_, label, _ := d.find(path)
	return fmt.Sprintf("%s:%d", d.Name, label.Line)
}

// At puts the place of path before err. It returns nil if err is nil.
func (d *Doc) At(err error, path ...string) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", d.Place(path...), err)
}

func (d *Doc) errorAt(n *yaml.Node, err error) error {
	return fmt.Errorf("%s:%d: %w", d.Name, n.Line, err)
}

// Rewrite replaces each value with what change makes of it.
// A replaced value stays one value, whatever it holds.
func (d *Doc) Rewrite(change func(path []string, value string) (string, error)) error {
	return d.rewrite(d.root, nil, change)
}

func (d *Doc) rewrite(n *yaml.Node, path []string, change func([]string, string) (string, error)) error {
	if n.Kind == yaml.ScalarNode {
		value, err := change(path, n.Value)
		if err != nil {
			return d.errorAt(n, err)
		}
		if value != n.Value {
			n.Value, n.Tag, n.Style = value, "", 0
			if isNull(n) {
				n.Tag = "!!str"
			}
		}
		return nil
	}
	for i, child := range n.Content {
		step := strconv.Itoa(i)
		if n.Kind == yaml.MappingNode {
			if i%2 == 0 {
				continue
			}
			step = n.Content[i-1].Value
		}
		if err := d.rewrite(child, append(slices.Clip(path), step), change); err != nil {
			return err
		}
	}
	return nil
}
