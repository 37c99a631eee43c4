// Package serde holds the functions that read and write JSON and CSV text, and that query XML.
package serde

import (
	"cmp"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/storage/csv"
	"github.com/gsql/gsql/internal/storage/json"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// Functions returns the family's entries.
func Functions() []function.Function {
	return []function.Function{
		{
			Name: "from_json", Usage: "from_json(json, schema[, options])", MinArgs: 2, MaxArgs: 3, Bind: bindFromJSON,
			Summary: "Reads JSON text as a struct, array, map or VARIANT.",
			Title:   function.ShowsFirst(1),
		},
		{
			Name: "to_json", Usage: "to_json(value[, options])", MinArgs: 1, MaxArgs: 2, Bind: printing(bindToJSON),
			Summary: "Writes a struct, array, map or VARIANT as JSON text.",
			Title:   function.ShowsFirst(1),
		},
		{
			Name: "schema_of_json", Usage: "schema_of_json(json[, options])", MinArgs: 1, MaxArgs: 2, Bind: bindSchemaOf(json.InferText),
			Summary: "Returns the type of a constant JSON text.",
			Title:   function.ShowsFirst(1),
		},
		{
			Name: "get_json_object", Usage: "get_json_object(json, path)", MinArgs: 2, MaxArgs: 2,
			Bind:    function.StringsOnly(0, pathParser(json.ParsePath).bind),
			Summary: "Returns the text that a path such as $.a[0] finds in JSON, or NULL.",
		},
		{
			Name: ":", Usage: "json:name[0]['name'][*]", MinArgs: 2, MaxArgs: 2, Op: function.OpJSONPath,
			Bind:    pathParser(json.ParseColonPath).bind,
			Summary: "Databricks' path into JSON text. Names outside brackets match in any letter case.",
		},
		{
			Name: "json_tuple", Kind: function.Generator, Usage: "json_tuple(json, name1, ...)", MinArgs: 2, MaxArgs: function.Many, Bind: bindTuple,
			Summary: "Returns one row with the text of the named members of a JSON object.",
		},
		{
			Name: "json_object_keys", Usage: "json_object_keys(json)", MinArgs: 1, MaxArgs: 1,
			Bind:    bindOutermost(json.Object, types.ArrayOf(types.String), appendKeys),
			Summary: "Returns the names of the outermost JSON object, or NULL for other text.",
		},
		{
			Name: "json_array_length", Usage: "json_array_length(json)", MinArgs: 1, MaxArgs: 1,
			Bind:    bindOutermost(json.Array, types.Int, appendLength),
			Summary: "Counts the elements of the outermost JSON array, or returns NULL for other text.",
		},
		{
			Name: "from_csv", Usage: "from_csv(csv, schema[, options])", MinArgs: 2, MaxArgs: 3, Bind: bindFromCSV,
			Summary: "Reads one CSV record as a struct.",
			Title:   function.ShowsFirst(1),
		},
		{
			Name: "to_csv", Usage: "to_csv(struct[, options])", MinArgs: 1, MaxArgs: 2, Bind: printing(bindToCSV),
			Summary: "Writes a struct as one CSV record.",
			Title:   function.ShowsFirst(1),
		},
		{
			Name: "schema_of_csv", Usage: "schema_of_csv(csv[, options])", MinArgs: 1, MaxArgs: 2, Bind: bindSchemaOf(csv.InferLine),
			Summary: "Returns the struct type of a constant CSV record.",
			Title:   function.ShowsFirst(1),
		},
	}
}

// readOptions reads the map of options that is argument i, if the call has it.
func readOptions(c *function.Call, i int) (source.Options, error) {
	o := source.Options{Zone: c.Env.Zone, TimestampNTZ: c.Env.TimestampNTZ, TimeParser: c.Env.TimeParser, Values: map[string]string{}}
	if i >= len(c.Args) {
		return o, nil
	}
	entries, ok := c.Args[i].Value.(types.Entries)
	if !c.Args[i].Constant || !ok {
		return o, sqlerr.InvalidOptionsNonMapFunction.New("The options of `%s` must be a constant map('name', 'value', ...).", c.Name)
	}
	for e, key := range entries.Keys {
		name, isText := key.(string)
		value, isAlsoText := entries.Values[e].(string)
		if !isText || !isAlsoText {
			return o, sqlerr.InvalidOptionsNonStringType.New("The names and values of the options of `%s` must be strings.", c.Name)
		}
		o.Values[strings.ToLower(name)] = value
	}
	return o, nil
}

// checkText fails unless the first argument is a string. These functions cast nothing to one.
func checkText(c *function.Call) error {
	if t := c.Args[0].Type; t == nil || t.Kind != types.KindString && t.Kind != types.KindNull {
		return c.WrongType(0, "STRING")
	}
	return nil
}

// readSchemaAndOptions reads the arguments of from_json or from_csv.
func readSchemaAndOptions(c *function.Call) (*types.Type, source.Options, error) {
	o, err := readOptions(c, 2)
	if err != nil {
		return nil, o, err
	}
	t, err := readSchema(c, 1)
	return t, o, cmp.Or(err, checkText(c))
}

// readSchema reads the type that argument i spells.
func readSchema(c *function.Call, i int) (*types.Type, error) {
	text, ok := c.Args[i].Text()
	if !ok {
		return nil, sqlerr.InvalidSchemaNonStringLiteral.New("The schema of `%s` must be a constant string.", c.Name)
	}
	t, err := parseSchema(text, c.Env)
	if err != nil {
		return nil, err
	}
	return t.Plain(), nil
}

// parser is the Bound of from_json and from_csv.
func parser(c *function.Call, result *types.Type, newKernel func() function.Kernel) *function.Bound {
	args := make([]*types.Type, len(c.Args))
	args[0] = types.String
	bound := &function.Bound{Args: args, Result: result, Traits: function.Strict, NewKernel: newKernel}
	if result.Kind == types.KindMap {
		bound.Layout = "entries"
	}
	return bound
}

func bindFromJSON(c *function.Call) (*function.Bound, error) {
	t, o, err := readSchemaAndOptions(c)
	if err != nil {
		return nil, err
	}
	if !t.IsNested() && t.Kind != types.KindVariant {
		return nil, notNested(c, t)
	}
	newDecoder, err := json.NewRecordDecoder(t, o)
	return parser(c, t, func() function.Kernel {
		decoder := newDecoder()
		return func(out *vector.Vector, args []*vector.Vector, n int) error {
			for i := range n {
				if err := decoder.Decode(out, args[0], i); err != nil {
					return err
				}
			}
			return nil
		}
	}), err
}

func notNested(c *function.Call, t *types.Type) error {
	return sqlerr.MismatchInvalidJSONSchema.New("`%s` works on a struct, an array, a map or a VARIANT, but not on %s.", c.Name, t.SQL())
}

func bindFromCSV(c *function.Call) (*function.Bound, error) {
	t, o, err := readSchemaAndOptions(c)
	if err != nil {
		return nil, err
	}
	if t.Kind != types.KindStruct {
		return nil, sqlerr.InvalidSchemaNonStructType.New("The schema of `from_csv` must be a struct, but is %s.", t.SQL())
	}
	if t.Contains(types.KindVariant) {
		return nil, sqlerr.Unsupported("reading CSV as VARIANT")
	}
	o.Schema = t.Fields
	newParser, err := csv.NewLineParser(o)
	return parser(c, t, func() function.Kernel {
		p := newParser()
		return func(out *vector.Vector, args []*vector.Vector, _ int) error { return p.Parse(out, args[0]) }
	}), err
}

// printer is the Bound of to_json and to_csv. Each worker has a copy of the encoder.
func printer[E any](encoder E, appendRow func(e *E, dst []byte, v *vector.Vector, i int) []byte) *function.Bound {
	return &function.Bound{Result: types.String, Traits: function.Safe, NewKernel: func() function.Kernel {
		e := encoder
		return func(out *vector.Vector, args []*vector.Vector, n int) error {
			return function.FillText(out, args[:1], n, func(dst []byte, i int) ([]byte, error) { return appendRow(&e, dst, args[0], i), nil })
		}
	}}
}

// printing lets the Bind of to_json or to_csv assume a value that has a type.
func printing(bind func(*function.Call) (*function.Bound, error)) func(*function.Call) (*function.Bound, error) {
	return function.WithoutLambdas(func(c *function.Call) (*function.Bound, error) {
		if c.Args[0].Type.Kind == types.KindNull {
			return function.Fixed(types.String, nil)(c)
		}
		return bind(c)
	})
}

func bindToJSON(c *function.Call) (*function.Bound, error) {
	t := c.Args[0].Type
	if !t.IsNested() && t.Kind != types.KindVariant {
		return nil, notNested(c, t)
	}
	o, err := readOptions(c, 1)
	if err != nil {
		return nil, err
	}
	encoder, err := json.NewEncoder(t, o)
	return printer(encoder, (*json.Encoder).Append), err
}

func bindToCSV(c *function.Call) (*function.Bound, error) {
	if t := c.Args[0].Type; t.Kind != types.KindStruct || t.Contains(types.KindVariant) {
		return nil, sqlerr.MismatchUnsupportedInputType.New("`to_csv` works on a struct without VARIANT, but not on %s.", t.SQL())
	}
	o, err := readOptions(c, 1)
	if err != nil {
		return nil, err
	}
	encoder, err := csv.NewEncoder(o)
	return printer(encoder, func(e *csv.Encoder, dst []byte, v *vector.Vector, i int) []byte { return e.Append(dst, v.Children, i) }), err
}

func bindSchemaOf(infer func(string, source.Options) (*types.Type, error)) func(*function.Call) (*function.Bound, error) {
	return func(c *function.Call) (*function.Bound, error) {
		text, err := c.Constant(0, types.String)
		if err = cmp.Or(err, checkText(c)); err != nil {
			return nil, err
		}
		if text == nil {
			return nil, sqlerr.MismatchUnexpectedNull.New("The text of `%s` must not be NULL.", c.Name)
		}
		o, err := readOptions(c, 1)
		if err != nil {
			return nil, err
		}
		t, err := infer(text.(string), o)
		if err != nil {
			return nil, err
		}
		name := t.SQL()
		kernel := function.Text1(func(dst []byte, _ string) ([]byte, error) { return append(dst, name...), nil })
		return &function.Bound{Result: types.String, Traits: function.Safe, NewKernel: kernel}, nil
	}
}
