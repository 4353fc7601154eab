package config

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

var (
	reference  = regexp.MustCompile(`\$?\$\{([A-Za-z_]\w*)(:-[^}]*)?\}`)
	secretName = regexp.MustCompile(`(?i)secret|token|key|pass|auth|cookie|credential|signature`)
)

// expand replaces ${NAME} and ${NAME:-default} in one value of the config.
func (c *Config) expand(path []string, value string) (string, error) {
	key := strings.ToLower(strings.Join(path, "."))
	if strings.HasPrefix(key, "provider.events.") || c.flags.replaces(key) {
		return value, nil
	}
	var failure error
	expanded := reference.ReplaceAllStringFunc(value, func(text string) string {
		if strings.HasPrefix(text, "$$") {
			return text[1:]
		}
		m := reference.FindStringSubmatch(text)
		name, fallback := m[1], m[2]
		found, set := os.LookupEnv(name)
		if secretName.MatchString(name) {
			c.Secrets.Add(found)
		}
		ownVariable := strings.HasPrefix(name, "HOOK_") || name != strings.ToUpper(name) || strings.Contains(value, name+"=")
		if !set && fallback == "" && (!isScript(key) || !ownVariable) {
			failure = fmt.Errorf("the variable %s is not set; run 'export %s=...', or give a default as ${%s:-value}", name, name, name)
		}
		return cmp.Or(found, strings.TrimPrefix(fallback, ":-"))
	})
	if isScript(key) { // the shell fills it in, where a value stays data
		return value, failure
	}
	return expanded, failure
}

func isScript(key string) bool {
	return slices.Contains([]string{"receiver.exec", "receiver.kill", "receiver.start"}, key) ||
		(strings.HasSuffix(key, ".command") && key != "receiver.container.command")
}
