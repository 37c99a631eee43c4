package connect

import (
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// mendText puts U+FFFD for the bytes in a response's strings that are not UTF-8, which protobuf would refuse to send.
// Values may hold any bytes, and so may the names that come from files, from local data and from the values of a pivot.
func mendText(m protoreflect.Message) {
	m.Range(func(f protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		switch {
		case f.IsList():
			for i := range v.List().Len() {
				mendValue(v.List().Get(i), func(mended protoreflect.Value) { v.List().Set(i, mended) })
			}
		case !f.IsMap(): // a map only repeats what the client has sent
			mendValue(v, func(mended protoreflect.Value) { m.Set(f, mended) })
		}
		return true
	})
}

func mendValue(v protoreflect.Value, set func(protoreflect.Value)) {
	switch value := v.Interface().(type) {
	case protoreflect.Message:
		mendText(value)
	case string:
		if !utf8.ValidString(value) {
			set(protoreflect.ValueOf(validText(value)))
		}
	}
}

func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
