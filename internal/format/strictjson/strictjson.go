// Package strictjson decodes JSON that people have written, with errors in their terms.
package strictjson

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Decode is [json.Unmarshal], except that a key with no field or a key given twice is an error, and a byte-order mark
// is none.
func Decode(text []byte, into any) error {
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage)))
	if ok || !utf8.Valid(text) {
		return explain(text, syntax)
	}
	if err := refuseRepeats(json.NewDecoder(bytes.NewReader(text))); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		got := strings.Replace(mismatch.Value, "string", "text in quotes", 1)
		return fmt.Errorf("%q must be %s, but got %s", cmp.Or(mismatch.Field, "the whole"), describe(mismatch.Type), got)
	} else if err != nil {
		return errors.New(strings.Replace(err.Error(), "json: unknown field", "unknown key", 1))
	}
	return nil
}

// explain names the cause of a syntax error, if that is a common one.
func explain(text []byte, syntax *json.SyntaxError) error {
	switch start := bytes.TrimSpace(text); {
	case len(start) == 0:
		return errors.New("the file is empty")
	case start[0] == '<':
		return errors.New("this is an HTML page and not JSON; check its address")
	case bytes.HasPrefix(start, []byte("version https://git-lfs")):
		return errors.New("this is a Git LFS pointer and not JSON; run git lfs pull")
	case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
		return errors.New("this is not UTF-8 text; save it as that")
	}
	before, cause := text[:syntax.Offset-1], syntax.Error()
	switch found, _ := utf8.DecodeRune(text[syntax.Offset-1:]); {
	case strings.Contains(cause, "unexpected end"):
		cause = "the file is cut short, or lacks a closing bracket"
	case strings.Contains(cause, "in string"):
	case strings.ContainsRune("/#", found):
		cause = "JSON has no comments"
	case strings.ContainsRune("'‘’“”", found):
		cause = `quotes must be straight and double, as in "name"`
	case strings.ContainsRune("]}", found) && bytes.HasSuffix(bytes.TrimSpace(before), []byte(",")):
		cause = "the last item may have no comma after it"
	case found > unicode.MaxASCII:
		cause = fmt.Sprintf("%+q may stand only between quotes", found)
	}
	return fmt.Errorf("line %d: %s", 1+bytes.Count(before, []byte("\n")), cause)
}

// refuseRepeats reads one valid value. Of a key that is there twice, [json.Unmarshal] would silently take the last,
// whatever its case.
func refuseRepeats(decoder *json.Decoder) error {
	decoder.UseNumber()
	opening, _ := decoder.Token()
	if opening != json.Delim('{') && opening != json.Delim('[') {
		return nil
	}
	for seen := map[string]bool{}; decoder.More(); {
		if opening == json.Delim('{') {
			key, _ := decoder.Token()
			folded := strings.ToLower(fmt.Sprint(key))
			if seen[folded] {
				return fmt.Errorf("the key %q is there twice", key)
			}
			seen[folded] = true
		}
		if err := refuseRepeats(decoder); err != nil {
			return err
		}
	}
	_, err := decoder.Token()
	return err
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Int:
		return "a whole number"
	case reflect.Uint64:
		return "a whole number that is not negative"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	default:
		return "a " + t.Kind().String()
	}
}
