package simulator

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dejahook/dejahook/internal/suggest"
	"github.com/dejahook/dejahook/internal/yamlfile"
)

//go:embed profiles/*.yaml
var builtIn embed.FS

const maxExtends = 8

// Names lists the built-in profiles.
func Names() []string {
	names, _ := fs.Glob(builtIn, "profiles/*.yaml") // the pattern is valid
	for i, path := range names {
		names[i] = strings.TrimSuffix(filepath.Base(path), ".yaml")
	}
	slices.Sort(names)
	return names
}

// Load returns the built-in profile of that name, or reads the profile at that path.
func Load(nameOrPath string) (*Profile, error) { return LoadFrom(".", nameOrPath) }

// LoadFrom is Load with relative paths starting at dir.
func LoadFrom(dir, nameOrPath string) (*Profile, error) {
	doc, dir, err := open(dir, nameOrPath)
	if err != nil {
		return nil, err
	}
	return FromDoc(dir, doc)
}

// Parse reads a profile from YAML text; name is what errors call it.
func Parse(name string, text []byte) (*Profile, error) {
	doc, err := yamlfile.Parse(name, text)
	if err != nil {
		return nil, err
	}
	return FromDoc(".", doc)
}

// FromDoc reads a profile that is part of another file, whose relative paths start at dir.
func FromDoc(dir string, doc *yamlfile.Doc) (*Profile, error) {
	chain, err := readChain(dir, doc)
	if err != nil {
		return nil, err
	}
	merged := chain[len(chain)-1]
	for _, layer := range slices.Backward(chain[:len(chain)-1]) {
		merged = layer.Over(merged)
	}
	p := &Profile{Attempts: 1, Success: []string{"2xx"}, ContentType: "application/json", Amount: AmountFormat{Decimals: 2, PerUnit: 1}}
	if err := yamlfile.Decode(merged, p); err != nil {
		return nil, err
	}
	if err := p.compile(chain); err != nil {
		return nil, err
	}
	for i, fact := range p.Facts {
		// A value that a later file changed is no longer the vendor's word.
		path := strings.Split(fact.Key, ".")
		if at := chain.setting(path...); at >= 0 && at < chain.setting("facts", fact.Key) {
			p.Facts[i].Value = Fact{Assumed: "set in " + filepath.Base(chain[at].Place(path...))}
		}
	}
	return p, nil
}

// layers holds a profile's file and then the files that it extends.
type layers []*yamlfile.Doc

// setting returns the index of the first layer that sets path, or -1.
func (l layers) setting(path ...string) int {
	return slices.IndexFunc(l, func(doc *yamlfile.Doc) bool { return doc.Part(path...) != nil })
}

func (l layers) at(err error, path ...string) error {
	return l[max(l.setting(path...), 0)].At(err, path...)
}

func readChain(dir string, doc *yamlfile.Doc) (layers, error) {
	for chain := (layers{doc}); ; chain = append(chain, doc) {
		var layer Profile
		if err := yamlfile.Decode(doc, &layer); err != nil || layer.Extends == "" {
			return chain, err
		}
		if len(chain) == maxExtends {
			return nil, doc.At(fmt.Errorf("extends goes more than %d files deep; do they extend each other?", maxExtends), "extends")
		}
		base, baseDir, err := open(dir, layer.Extends)
		if err != nil {
			return nil, doc.At(err, "extends")
		}
		doc, dir = base, baseDir
	}
}

func open(dir, nameOrPath string) (doc *yamlfile.Doc, docDir string, err error) {
	name := strings.ToLower(nameOrPath)
	if data, err := builtIn.ReadFile("profiles/" + name + ".yaml"); err == nil {
		doc, err := yamlfile.Parse(name+".yaml", data)
		return doc, dir, err
	}
	path := nameOrPath
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	doc, err = yamlfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(nameOrPath, `./\`) {
		err = suggest.Check("provider", nameOrPath, Names())
	}
	return doc, filepath.Dir(path), err
}
