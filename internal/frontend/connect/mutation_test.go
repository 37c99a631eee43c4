package connect

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/gsql/gsql/internal/frontend/sparkpb"
	"github.com/gsql/gsql/internal/function/library"
)

var shorthands = []struct {
	short *regexp.Regexp
	long  string
}{
	{regexp.MustCompile(`^expressions.*`), `root{project{input@t $0}}`},
	{regexp.MustCompile(`<(\d+)>`), `{literal{integer:$1}}`},
	{regexp.MustCompile(`<('\w*')>`), `{literal{string:$1}}`},
	{regexp.MustCompile(`<(\w\w?)>`), `{unresolved_attribute{unparsed_identifier:"$1"}}`},
	{regexp.MustCompile(`@(\w+)`), `{read{named_table{unparsed_identifier:"$1"}}}`},
}

// planOf reads a line of testdata/plans.txt. As PySpark does, it gives each relation an ID.
func planOf(line string) *pb.Plan {
	for _, s := range shorthands {
		line = s.short.ReplaceAllString(line, s.long)
	}
	plan := &pb.Plan{}
	if err := prototext.Unmarshal([]byte(line), plan); err != nil {
		panic(fmt.Errorf("%s: %w", line, err))
	}
	for i, m := range messagesOf(plan.ProtoReflect()) {
		if r, ok := m.Interface().(*pb.Relation); ok && r.Common == nil {
			r.Common = &pb.RelationCommon{PlanId: new(int64(10 + i))}
		}
	}
	return plan
}

// seedPlans takes an Arrow stream, which stands in for the word ROWS.
func seedPlans(rows []byte) (plans []*pb.Plan) {
	for line := range strings.Lines(strings.ReplaceAll(string(must(os.ReadFile("testdata/plans.txt"))), "\n ", "")) {
		if !strings.HasPrefix(line, "#") {
			plans = append(plans, planOf(strings.Replace(line, "ROWS", quoteBytes(rows), 1)))
		}
	}
	return plans
}

func quoteBytes(data []byte) string {
	return `"` + strings.ReplaceAll(fmt.Sprintf(" % x", data), " ", `\x`) + `"`
}

// messagesOf returns m and all the messages in it, always in the same order.
func messagesOf(m protoreflect.Message) []protoreflect.Message {
	all := []protoreflect.Message{m}
	for i := range m.Descriptor().Fields().Len() {
		switch f := m.Descriptor().Fields().Get(i); {
		case f.Message() == nil || !m.Has(f):
		case f.IsList():
			for item := range m.Get(f).List().Len() {
				all = append(all, messagesOf(m.Get(f).List().Get(item).Message())...)
			}
		case !f.IsMap():
			all = append(all, messagesOf(m.Get(f).Message())...)
		case f.MapValue().Message() != nil:
			var keys []string
			m.Get(f).Map().Range(func(key protoreflect.MapKey, _ protoreflect.Value) bool {
				keys = append(keys, key.String())
				return true
			})
			slices.Sort(keys)
			for _, key := range keys {
				all = append(all, messagesOf(m.Get(f).Map().Get(protoreflect.ValueOf(key).MapKey()).Message())...)
			}
		}
	}
	return all
}

// mutator edits plans field by field, with parts of the seeds. Edits of their bytes seldom leave a message.
type mutator struct {
	messages         map[protoreflect.FullName][]protoreflect.Message
	texts, functions []string
}

func newMutator(seeds []*pb.Plan) *mutator {
	u := &mutator{messages: map[protoreflect.FullName][]protoreflect.Message{}, functions: library.Names()}
	u.texts = []string{"", "*", "`", "a.b", "r.x", "t.*", "A", "b", "d", "l", "m", "r", "path", "_metadata", "\x00"}
	for _, seed := range seeds {
		for _, m := range messagesOf(seed.ProtoReflect()) {
			name := m.Descriptor().FullName()
			u.messages[name] = append(u.messages[name], m)
			m.Range(func(_ protoreflect.FieldDescriptor, v protoreflect.Value) bool {
				if text, ok := v.Interface().(string); ok {
					u.texts = append(u.texts, text)
				}
				return true
			})
		}
	}
	slices.Sort(u.texts)
	u.texts = slices.Compact(u.texts)
	return u
}

// mutate makes one edit for each five bytes: the message, its field, the kind of edit, and two for the new value.
func (u *mutator) mutate(plan *pb.Plan, edits []byte) {
	const mostEdits = 8
	for edits = edits[:min(len(edits), 5*mostEdits)]; len(edits) >= 5; edits = edits[5:] {
		m := pick(slices.DeleteFunc(messagesOf(plan.ProtoReflect()), func(m protoreflect.Message) bool {
			return m.Descriptor().Name() == "RelationCommon" && edits[2] < 0xe0
		}), int(edits[0]))
		var fields []protoreflect.FieldDescriptor
		for i := range m.Descriptor().Fields().Len() {
			// Another choice for a oneof mostly leaves little of the plan, so it is rare.
			if f := m.Descriptor().Fields().Get(i); m.Has(f) || f.ContainingOneof() == nil || f.HasOptionalKeyword() || edits[2] >= 0xe0 {
				fields = append(fields, f)
			}
		}
		if fields != nil {
			u.edit(m, pick(fields, int(edits[1])), edits[2]%8, int(edits[3])<<8|int(edits[4]))
		}
	}
}

func pick[T any](from []T, choice int) T { return from[choice%len(from)] }

// The kinds of edit. Any other replaces a value.
const (
	clears = iota
	empties
	appends
	wraps // a message goes into the one that takes its place
)

func (u *mutator) edit(m protoreflect.Message, f protoreflect.FieldDescriptor, kind byte, choice int) {
	switch {
	case kind == clears:
		m.Clear(f)
	case f.Kind() == protoreflect.BytesKind && !f.IsList() && len(m.Get(f).Bytes()) > 0:
		data := slices.Clone(m.Get(f).Bytes())
		data[choice%len(data)] ^= 1 << kind
		m.Set(f, protoreflect.ValueOf(data))
	case f.IsMap():
		entries := m.Mutable(f).Map()
		entries.Set(protoreflect.ValueOf(pick(u.texts, choice>>8)).MapKey(), u.value(f.MapValue(), entries.NewValue(), kind, choice))
	case f.IsList():
		list := m.Mutable(f).List()
		if value := u.value(f, list.NewElement(), kind, choice); kind == appends || list.Len() == 0 {
			list.Append(value)
		} else {
			list.Set(choice%list.Len(), wrapped(list.Get(choice%list.Len()), value, kind))
		}
	default:
		m.Set(f, wrapped(m.Get(f), u.value(f, m.NewField(f), kind, choice), kind))
	}
}

func wrapped(old, value protoreflect.Value, kind byte) protoreflect.Value {
	if outer, ok := value.Interface().(protoreflect.Message); ok && kind == wraps {
		for _, inner := range slices.Backward(messagesOf(outer)[1:]) {
			if inner.Descriptor() == outer.Descriptor() {
				proto.Reset(inner.Interface())
				proto.Merge(inner.Interface(), old.Message().Interface())
				break
			}
		}
	}
	return value
}

func (u *mutator) value(f protoreflect.FieldDescriptor, empty protoreflect.Value, kind byte, choice int) protoreflect.Value {
	if kind == empties {
		return empty
	}
	number := pick([]int64{1, 2, 3, -1, 11, 38, 39, 1000, math.MaxInt32, math.MinInt32, math.MaxInt64, math.MinInt64}, choice)
	fraction := pick([]float64{0.5, 1, -1, 1e-300, 99, 1e300, math.Inf(1), math.NaN()}, choice)
	switch empty.Interface().(type) {
	case protoreflect.Message:
		if known := u.messages[f.Message().FullName()]; known != nil {
			proto.Merge(empty.Message().Interface(), pick(known, choice).Interface())
		}
	case protoreflect.EnumNumber:
		return protoreflect.ValueOf(protoreflect.EnumNumber(choice % (f.Enum().Values().Len() + 1)))
	case string:
		if f.Name() == "function_name" && kind == appends {
			return protoreflect.ValueOf(pick(u.functions, choice))
		}
		return protoreflect.ValueOf(pick(u.texts, choice))
	case bool:
		return protoreflect.ValueOf(true)
	case int32:
		return protoreflect.ValueOf(int32(number))
	case int64:
		return protoreflect.ValueOf(number)
	case float32:
		return protoreflect.ValueOf(float32(fraction))
	case float64:
		return protoreflect.ValueOf(fraction)
	}
	return empty
}
