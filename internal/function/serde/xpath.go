package serde

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/antchfx/xpath"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// XMLFunctions returns the entries that query XML text.
func XMLFunctions() []function.Function {
	entry := func(name string, t *types.Type, convert func(any) (any, error), summary string, aliases ...string) function.Function {
		return function.Entry(name+"(xml, path)", 2, 2, bindXPath(t, convert), summary, aliases...)
	}
	number := func(box func(float64) any) func(any) (any, error) {
		return func(found any) (any, error) { return box(xpathNumber(found)), nil }
	}
	return []function.Function{
		entry("xpath", types.ArrayOf(types.String), xpathValues,
			"The text of each text node or attribute that a constant XPath finds. An element is NULL."),
		entry("xpath_string", types.String, func(found any) (any, error) { return xpathString(found), nil },
			"The text of the first match, or ''."),
		entry("xpath_boolean", types.Boolean, xpathBoolean, "Whether the path is true, or finds anything."),
		entry("xpath_double", types.Double, number(func(x float64) any { return x }), "The first match as a number, or NaN.", "xpath_number"),
		entry("xpath_float", types.Float, number(func(x float64) any { return float32(x) }), "The first match as a FLOAT, or NaN."),
		entry("xpath_long", types.BigInt, number(func(x float64) any { return truncated(x, math.MaxInt64) }),
			"The first match as a BIGINT, or 0."),
		entry("xpath_int", types.Int, number(func(x float64) any { return int32(truncated(x, math.MaxInt32)) }),
			"The first match as an INT, or 0."),
		entry("xpath_short", types.SmallInt, number(func(x float64) any { return int16(truncated(x, math.MaxInt32)) }),
			"The first match as a SMALLINT, or 0."),
	}
}

func bindXPath(result *types.Type, convert func(found any) (any, error)) func(*function.Call) (*function.Bound, error) {
	return func(c *function.Call) (*function.Bound, error) {
		const longestPath = 4096
		args, err := c.Expect(types.String)
		if err != nil {
			return nil, err
		}
		written, err := c.Constant(1, types.String)
		path, _ := written.(string)
		if len(path) > longestPath {
			return nil, sqlerr.InvalidXPath.New("An XPath may have at most %d bytes.", longestPath)
		}
		if strings.Contains(path, "processing-instruction(") {
			return nil, sqlerr.Unsupported("processing-instruction() in an XPath")
		}
		newKernel := func() function.Kernel {
			compiled, invalid := compileXPath(path) // each worker needs its own
			return func(out *vector.Vector, args []*vector.Vector, n int) error {
				for i := range n {
					if path == "" || args[0].IsNull(i) || len(args[0].Bytes(i)) == 0 {
						out.AppendNull()
						continue
					}
					if invalid != nil {
						return sqlerr.InvalidXPath.New("'%s' is not an XPath: %w.", path, invalid)
					}
					found, err := evaluateXPath(compiled, args[0].Bytes(i), maxXPathSteps)
					if err == nil {
						found, err = convert(found)
					}
					if err != nil {
						return err
					}
					out.AppendValue(found)
				}
				return nil
			}
		}
		return &function.Bound{Args: args, Result: result, Traits: function.Strict, NewKernel: newKernel}, err
	}
}

// compileXPath also refuses text after the end of a path, which the library passes over.
// In brackets it must read to the closing one, and no stray bracket closes both kinds.
func compileXPath(path string) (*xpath.Expr, error) {
	compiled, err := xpath.Compile(path)
	if err != nil {
		return nil, err
	}
	for _, enclosed := range []string{"(" + path + ")", "a[" + path + "]"} {
		if _, err := xpath.Compile(enclosed); err != nil {
			return nil, errors.New("it has text after its end")
		}
	}
	return compiled, nil
}

// evaluateXPath returns a bool, a float64, a string, or nodes in the order of the document.
func evaluateXPath(path *xpath.Expr, text []byte, steps int) (found any, err error) {
	root, err := parseXML(text)
	if err != nil {
		return nil, err
	}
	defer func() {
		if cause := recover(); cause != nil { // the library's way to report an argument of the wrong type, and the cursor's to stop it
			err = sqlerr.InvalidXPath.New("'%s' cannot be evaluated: %v.", path, cause)
		}
	}()
	found = path.Evaluate(&xmlCursor{root: root, at: root, stepsLeft: &steps})
	matches, areNodes := found.(*xpath.NodeIterator)
	if !areNodes {
		return found, nil
	}
	var nodes []*xmlNode
	for matches.MoveNext() {
		nodes = append(nodes, matches.Current().(*xmlCursor).at)
	}
	slices.SortFunc(nodes, func(a, b *xmlNode) int { return cmp.Compare(a.order, b.order) })
	return slices.Compact(nodes), nil
}

func xpathValues(found any) (any, error) {
	nodes, ok := found.([]*xmlNode)
	if !ok {
		return nil, sqlerr.InvalidXPath.New("`xpath` needs a path to nodes.").Suggest("Use xpath_string or xpath_number.")
	}
	values := make([]any, len(nodes))
	for i, n := range nodes {
		if n.kind != xpath.ElementNode && n.kind != xpath.RootNode {
			values[i] = n.text
		}
	}
	return values, nil
}

func xpathString(found any) string {
	switch found := found.(type) {
	case []*xmlNode:
		if len(found) > 0 {
			return found[0].value()
		}
	case bool:
		return strconv.FormatBool(found)
	case float64:
		return strings.NewReplacer("+Inf", "Infinity", "Inf", "Infinity").Replace(strconv.FormatFloat(found+0, 'f', -1, 64))
	case string:
		return found
	}
	return ""
}

func xpathBoolean(found any) (any, error) {
	switch found := found.(type) {
	case []*xmlNode:
		return len(found) > 0, nil
	case float64:
		return found != 0 && !math.IsNaN(found), nil
	}
	return found != false && found != "", nil
}

// xpathNumber knows no exponent and no plus sign.
func xpathNumber(found any) float64 {
	switch found := found.(type) {
	case float64:
		return found
	case bool:
		return float64(vector.Bit(found))
	}
	text := strings.TrimSpace(xpathString(found))
	if x, err := strconv.ParseFloat(text, 64); err == nil && strings.Trim(text, "0123456789.-") == "" {
		return x
	}
	return math.NaN()
}

// truncated converts as Java does, to an integer type with that largest value.
func truncated(x float64, largest int64) int64 {
	switch {
	case math.IsNaN(x):
		return 0
	case x >= float64(largest):
		return largest
	case x <= float64(-largest-1):
		return -largest - 1
	}
	return int64(x)
}
