package variant_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	reference "github.com/apache/arrow-go/v18/parquet/variant"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/value/cast"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/variant"
	"github.com/gsql/gsql/internal/value/vector"
)

var noKeys = []byte{1, 0, 0}

// nested returns arrays within each other around a null.
func nested(depth int) []byte {
	data := []byte{0}
	for range depth {
		data = append([]byte{3 | 1<<2, 1, 0, 0, byte(len(data)), byte(len(data) >> 8)}, data...)
	}
	return data
}

func TestImportRefusesBadValues(t *testing.T) {
	for name, c := range map[string]struct {
		metadata, data []byte
		want           *sqlerr.Class
	}{
		"no metadata":       {nil, []byte{0}, sqlerr.MalformedVariant},
		"version":           {[]byte{2, 0, 0}, []byte{0}, sqlerr.MalformedVariant},
		"descending keys":   {[]byte{1, 2, 0, 9, 1, 'a'}, []byte{0}, sqlerr.MalformedVariant},
		"no data":           {noKeys, nil, sqlerr.MalformedVariant},
		"short integer":     {noKeys, []byte{6 << 2, 1}, sqlerr.MalformedVariant},
		"long string":       {noKeys, []byte{16 << 2, 255, 255, 255, 255}, sqlerr.MalformedVariant},
		"scale":             {noKeys, []byte{8 << 2, 39, 1, 0, 0, 0}, sqlerr.MalformedVariant},
		"least decimal":     {noKeys, append(append([]byte{10 << 2}, make([]byte, 16)...), 0x80), sqlerr.MalformedVariant},
		"unknown type":      {noKeys, []byte{40 << 2}, sqlerr.UnknownPrimitiveTypeInVariant},
		"unknown key":       {noKeys, []byte{2, 1, 0, 0, 1, 0}, sqlerr.MalformedVariant},
		"shared members":    {noKeys, []byte{3, 2, 0, 0, 1, 0}, sqlerr.MalformedVariant},
		"the same key":      {[]byte{1, 1, 0, 1, 'a'}, []byte{2, 2, 0, 0, 0, 1, 2, 0, 0}, sqlerr.VariantDuplicateKey},
		"too deeply nested": {noKeys, nested(variant.MaxDepth + 1), sqlerr.VariantSizeLimit},
	} {
		if err := new(variant.Importer).Append(vector.New(types.Variant), c.metadata, c.data); !c.want.Has(err) {
			t.Errorf("%s: got %v, want %s", name, err, c.want.Name)
		}
	}
}

func TestImportSortsKeys(t *testing.T) {
	out := vector.New(types.Variant)
	if err := new(variant.Importer).Append(out, []byte{1, 2, 0, 1, 2, 'b', 'a'}, []byte{2, 2, 0, 1, 0, 1, 2, 1 << 2, 2 << 2}); err != nil {
		t.Fatal(err)
	}
	if got := string(cast.AppendText(nil, out, 0, time.UTC)); got != `{"a":false,"b":true}` {
		t.Errorf("got %s", got)
	}
}

// build adds a random value, and returns it as JSON.
func build(b *variant.Builder, r *rand.Rand, depth int) string {
	count := r.IntN([]int{400, 6, 3}[min(depth, 2)])
	var members [][]byte
	switch kind := r.IntN(4); {
	case kind == 0 && depth < 3:
		c := b.Begin()
		for range count {
			b.Element()
			members = append(members, []byte(build(b, r, depth+1)))
		}
		b.EndArray(c)
		return "[" + string(bytes.Join(members, []byte(","))) + "]"
	case kind == 1 && depth < 3:
		c := b.Begin()
		members = make([][]byte, count)
		for _, i := range r.Perm(count) {
			b.Key(fmt.Sprintf("k%03d", i))
			members[i] = fmt.Appendf(nil, `"k%03d":%s`, i, build(b, r, depth+1))
		}
		b.EndObject(c)
		return "{" + string(bytes.Join(members, []byte(","))) + "}"
	case kind == 2:
		text := string(bytes.Repeat([]byte("x"), r.IntN(300)))
		b.String(text)
		return `"` + text + `"`
	}
	n := int64(r.Uint64()) >> r.IntN(64)
	b.Int(n)
	return fmt.Sprint(n)
}

func TestArrowReadsWhatIsBuilt(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var b variant.Builder
	for range 100 {
		out, want := vector.New(types.Variant), build(&b, r, 0)
		if err := b.Finish(out); err != nil {
			t.Fatal(err)
		}
		v, err := reference.New(variant.Split(out.Bytes(0)))
		if err != nil {
			t.Fatal(err)
		}
		theirs, err := v.MarshalJSON()
		theirs = bytes.ReplaceAll(theirs, []byte("null"), []byte("[]")) // as it prints an empty array
		if ours := string(cast.AppendText(nil, out, 0, time.UTC)); err != nil || string(theirs) != want || ours != want {
			t.Fatalf("want %.200s, but arrow-go reads %.200s (%v) and gsql %.200s", want, theirs, err, ours)
		}
	}
}
