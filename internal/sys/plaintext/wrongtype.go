package plaintext

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"
)

// WrongType words a JSON value of the wrong type. The decoder names a list's field for
// a fault in one of its entries, so the message says what was found in the field, and not what the field is.
func WrongType(err *json.UnmarshalTypeError) error {
	kind, _, _ := strings.Cut(err.Value, " ")
	found := map[string]string{"array": "a list", "object": "an object", "bool": "true or false"}[kind]
	// The decoder gives a field that has no tag its name in Go.
	fields := strings.Split(cmp.Or(err.Field, "it"), ".")
	for i, field := range fields {
		if first, size := utf8.DecodeRuneInString(field); size > 0 {
			fields[i] = string(unicode.ToLower(first)) + field[size:]
		}
	}
	return fmt.Errorf("%s has %s where %s belongs", strings.Join(fields, "."), cmp.Or(found, "a "+kind), jsonName(err.Type))
}

func jsonName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return jsonName(t.Elem())
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Slice, reflect.Array:
		return "a list"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Float32, reflect.Float64:
		return "a number"
	default:
		return "a whole number"
	}
}
