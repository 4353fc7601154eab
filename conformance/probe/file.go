package probe

import (
	"bufio"
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/dejahook/dejahook/conformance"
	"github.com/dejahook/dejahook/simulator"
)

// File is a probe whose records are the lines that hold an id as a whole word.
type File struct {
	Path string
	// ID names the variable to look for.
	ID string
	// Last keeps only the last such line, as a state or a balance needs.
	Last bool
	Pick Pick
}

// Key implements conformance.Probe.
func (f File) Key() []string { return []string{f.ID} }

// Read implements conformance.Probe.
func (f File) Read(ctx context.Context, key simulator.Vars) (conformance.Answer, error) {
	answers, err := f.ReadAll(ctx, []simulator.Vars{key})
	if err != nil {
		return conformance.Answer{}, err
	}
	return answers[0], nil
}

// ReadAll implements conformance.BulkProbe, in one pass over the file.
func (f File) ReadAll(ctx context.Context, keys []simulator.Vars) ([]conformance.Answer, error) {
	answers := make([]conformance.Answer, len(keys))
	file, err := os.Open(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		for i := range answers {
			answers[i].Absent = f.Path + " does not exist"
		}
		return answers, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()

	// An id such as a UUID is several words, so each is looked up by its longest.
	byWord := map[string][]int{}
	for i, key := range keys {
		longest := ""
		for word := range strings.FieldsFuncSeq(key[f.ID], outsideWord) {
			if len(word) > len(longest) {
				longest = word
			}
		}
		byWord[longest] = append(byWord[longest], i)
	}
	lastLine := make([]int, len(keys))
	scanner := bufio.NewScanner(file)
	scanner.Buffer(make([]byte, 64<<10), 8*maxAnswer)
	for n := 1; scanner.Scan() && ctx.Err() == nil; n++ {
		line := scanner.Text()
		for word := range strings.FieldsFuncSeq(line, outsideWord) {
			for _, i := range byWord[word] {
				if lastLine[i] != n && HoldsWord(line, keys[i][f.ID]) {
					lastLine[i] = n
					if err := f.add(&answers[i], line); err != nil {
						return nil, err
					}
				}
			}
		}
	}
	return answers, errors.Join(scanner.Err(), ctx.Err())
}

func (f File) add(answer *conformance.Answer, line string) error {
	records := []string{strings.TrimSpace(line)}
	if f.Pick != (Pick{}) {
		picked, err := f.Pick.From([]byte(line))
		if records = picked.Records; err != nil || len(records) == 0 {
			return err
		}
	}
	if f.Last {
		answer.Records = nil
	}
	answer.Records = append(answer.Records, records...)
	return nil
}

func outsideWord(r rune) bool { return !inWord(r) }
