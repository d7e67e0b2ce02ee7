package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

// decode lays the file over cfg.
func (f File) decode(cfg *Config) error {
	if err := Decode(f, cfg); err != nil {
		return err
	}
	if key, err := cfg.validate(); err != nil {
		return fault.Input("config", "%s: %w", Where(key, f), err)
	}
	return nil
}

// Decode reads a TOML file into a struct. An error gives the line and, for an unknown key, the nearest known one.
func Decode[T any](f File, into *T) error {
	if len(f.Content) > MaxFileSize {
		return fault.Input("config", "%s is larger than the limit of %d MiB", f.Name, MaxFileSize>>20)
	}
	text, err := plaintext.Read(bytes.NewReader(f.Content), MaxFileSize)
	if err != nil {
		return fault.Input("config", "cannot read %s: %w", f.Name, err)
	}
	err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(into)
	if err == nil {
		return nil
	}
	if line, cause := explain[T](text, err); line > 0 {
		return fault.Input("config", "%s:%d: %s", f.Name, line, cause)
	}
	return fault.Input("config", "%s: %w", f.Name, err)
}

// explain finds the line of an error, or 0, and says what belongs there, where the decoder would speak of Go types.
func explain[T any](text []byte, err error) (line int, cause string) {
	// A map takes any key and any value, so what it refuses is the syntax.
	if bad, ok := errors.AsType[*toml.DecodeError](toml.Unmarshal(text, new(map[string]any))); ok {
		line, column := bad.Position()
		source := bytes.Split(text, []byte("\n"))[line-1]
		if bytes.ContainsRune(bytes.TrimSpace(source), '\r') {
			return line, "a line ends in a bare carriage return, which TOML does not allow: save it with LF or CRLF line endings"
		}
		at := min(column-1, len(source))
		cause = cmp.Or(plaintext.Mistyped(source, at), strings.TrimPrefix(bad.Error(), "toml: ")+plaintext.Unclosed(source, at))
		return line, fmt.Sprintf("this is not valid TOML: %s\n  %.200s", cause, bytes.TrimSpace(source))
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ = first.Position()
		return line, fmt.Sprintf("unknown key %q: did you mean %s?", strings.Join(first.Key(), "."), nearestKeys[T](first.Key()))
	}
	takes := func(key []string) string { return keysLike[T](key)[strings.Join(key, ".")] }
	var key []string
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = bad.Position()
		key, cause = bad.Key(), "this value is of the wrong kind"
	} else if value, ok := errors.AsType[notDuration](err); ok {
		// The decoder gives no position for a number where a duration belongs.
		for _, s := range settings(text) {
			if line == 0 && s.value == string(value) && takes(s.key) == takesDuration {
				line, key = s.line, s.key
			}
		}
	}
	if takes(key) != "" {
		cause = fmt.Sprintf("%s takes %s", strings.Join(key, "."), takes(key))
	}
	return line, cause
}

const (
	takesDuration = `a length of time with its unit, in quotes, like "90s" or "10m"`
	takesTable    = "a table, under the heading "
)

// keysLike maps every known key to a description of its value.
// Where the user chooses a name, it is the one in near.
func keysLike[T any](near toml.Key) map[string]string {
	keys := map[string]string{}
	var walk func(key []string, t reflect.Type)
	walk = func(key []string, t reflect.Type) {
		name := strings.Join(key, ".")
		takes := takesTable + "[" + name + "]"
		switch kind := t.Kind(); {
		case t == reflect.TypeFor[Duration]():
			takes = takesDuration
		case kind == reflect.Struct:
			for field := range t.Fields() {
				if field.Anonymous {
					walk(key, field.Type)
				} else if name := field.Tag.Get("toml"); name != "-" {
					walk(append(slices.Clip(key), name), field.Type)
				}
			}
		case kind == reflect.Pointer:
			walk(key, t.Elem())
			return
		case kind == reflect.Map:
			name := "NAME"
			if len(near) > len(key) && near[0] == key[0] {
				name = near[len(key)]
			}
			walk(append(slices.Clip(key), name), t.Elem())
		case kind == reflect.Slice && t.Elem().Kind() == reflect.Struct:
			walk(key, t.Elem())
			takes = takesTable + "[[" + name + "]]"
		case kind == reflect.Slice && t.Elem().Kind() == reflect.Int:
			takes = "a list of whole numbers without quotes, like [5432]"
		case kind == reflect.Slice:
			takes = `a list of quoted strings, like ["one", "two"]`
		case kind == reflect.String:
			takes = "a quoted string"
		case kind == reflect.Bool:
			takes = "true or false, without quotes"
		case kind == reflect.Float64:
			takes = "a number, without quotes"
		default:
			takes = "a whole number, without quotes"
		}
		if len(key) > 0 {
			keys[name] = takes
		}
	}
	walk(nil, reflect.TypeFor[T]())
	return keys
}

// nearestKeys prefers a likely spelling in the same table, then the same name in other tables, then the closest spelling.
func nearestKeys[T any](unknown toml.Key) string {
	keys := keysLike[T](unknown)
	known := slices.Sorted(maps.Keys(keys))
	whole, name := strings.Join(unknown, "."), unknown[len(unknown)-1]
	table := strings.TrimSuffix(whole, name)
	var beside, elsewhere []string
	for _, key := range known {
		if rest, ok := strings.CutPrefix(key, table); ok && !strings.Contains(rest, ".") && !strings.HasPrefix(keys[key], takesTable) {
			beside = append(beside, rest)
		}
		if strings.HasSuffix(key, "."+name) {
			elsewhere = append(elsewhere, strconv.Quote(key))
		}
	}
	if likely := Likely(name, beside); likely != "" {
		return strconv.Quote(table + likely)
	}
	return cmp.Or(strings.Join(elsewhere, " or "), strconv.Quote(Nearest(whole, known)))
}
