// Package json reads and writes JSON: files with a record on each line or in
// one document, and the strings that SQL functions are given.
//
// Text is first parsed into a flat list of tokens, a Document. Inference,
// decoding into vectors and paths all walk that list. A layout speeds up the
// parsing of records that resemble earlier ones.
package json

import (
	"bytes"
	"context"
	"strings"
	"unicode/utf8"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/storage/store"
	"github.com/gsql/gsql/internal/storage/textfile"
	"github.com/gsql/gsql/internal/value/types"
)

type table struct {
	textfile.Table
	o         *options
	multiLine []bool // per file
}

// Open reads all the files to find their columns, unless those are declared.
func Open(ctx context.Context, stored []store.File, from source.Options) (source.Files, error) {
	o, err := readOptions(from, true)
	if err != nil {
		return nil, err
	}
	if o.variantColumn != "" && from.Schema == nil {
		from.Schema = []types.Field{{Name: o.variantColumn, Type: types.Variant}}
	}
	t := &table{Table: textfile.Table{Fields: from.Schema}, o: o, multiLine: make([]bool, len(stored))}
	files, recordSizes := make([]*textfile.File, len(stored)), make([]float64, len(stored))
	err = textfile.Each(ctx, len(stored), store.Concurrency(stored, from.Threads), func(c *cursor, i int) (err error) {
		if files[i], err = textfile.NewFile(ctx, stored[i], &o.Common); err != nil {
			return err
		}
		files[i].Prepare(ctx, from, len(stored), from.Schema == nil)
		t.multiLine[i], recordSizes[i], err = o.readHead(ctx, c, files[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	first, second := o.LineEnds()
	for i, f := range files {
		boundary := textfile.Boundary{Find: func(text []byte) int { return textfile.LastLineEnd(text, first, second) }, Local: true}
		if t.multiLine[i] {
			boundary.Find = nil
		}
		t.Add(f, boundary, recordSizes[i])
	}
	if from.Schema != nil {
		_, err = newRecordDecoder(o, types.StructOf(from.Schema...))
		return t, err
	}
	err = t.infer(ctx, from.Threads)
	if err == nil && len(t.Fields) == 0 {
		err = sqlerr.UnableToInferSchema.New("The columns of the JSON data are unknown, as no record has a field in %s.",
			textfile.Excerpt(pathList(stored))).Suggest("Declare the columns.")
	}
	return t, err
}

// readHead finds whether a file is one document, and the rough size of its records.
func (o *options) readHead(ctx context.Context, c *cursor, f *textfile.File) (multiLine bool, recordSize float64, err error) {
	*c = cursor{doc: &Document{Syntax: o.Syntax}, o: o, window: c.window}
	defer c.window.Close()
	if err := c.window.Open(ctx, f, f.Start, f.End); err != nil {
		return false, 0, err
	}
	head, multiLine := c.window.Text, o.multiLine
	perLine := float64(len(head)) / float64(1+bytes.Count(head, []byte("\n")))
	perObject := float64(len(head)) / float64(1+bytes.Count(head, []byte("{")))
	if o.detectLayout {
		multiLine = bytes.HasPrefix(bytes.TrimSpace(head), []byte("["))
		if !multiLine {
			var found bool
			found, err = c.nextLine()
			multiLine = found && c.value == noValue && (c.doc.problemAt == len(c.doc.text) || o.Mode == textfile.FailFast)
		}
	}
	if multiLine {
		return true, perObject, err
	}
	return false, perLine, err
}

// infer reads every record to find the columns.
func (t *table) infer(ctx context.Context, threads int) (err error) {
	defer sqlerr.Recover(&err)
	shapes, counts := make([]shape, t.Splits()), make([]int64, t.Splits())
	err = textfile.Each(ctx, t.Splits(), threads, func(c *cursor, split int) (err error) {
		defer c.window.Close()
		doc := &Document{Syntax: t.o.Syntax}
		if !t.o.prefersDecimal && !t.o.inferTimestamp {
			// A record that fits the layout has only the names and classes of records that this split's shape has seen.
			doc.Selection, doc.infers = Selection{}, true
		}
		if err := c.open(ctx, t, split, doc); err != nil {
			return err
		}
		counts[split], err = c.inferSplit(&shapes[split])
		return err
	})
	if err != nil {
		return err
	}
	var all shape
	var rows int64
	for i := range shapes {
		all.merge(&shapes[i])
		rows += counts[i]
	}
	t.SetRows(rows)
	if row := all.dataType(t.o); row != nil {
		t.Fields = row.Fields
	}
	return checkNames(t.Fields)
}

func (c *cursor) inferSplit(row *shape) (rows int64, err error) {
	for row.kind = types.KindStruct; ; rows++ {
		found, err := c.next()
		switch {
		case !found:
			return rows, err
		case c.value == 0 && c.doc.Kind(0) == Object && c.doc.infers && c.doc.layout.fitted: // it has nothing new
		case c.value != noValue && c.doc.Kind(c.value) == Object:
			row.observe(c.doc, c.o, c.value)
		case c.o.Mode == textfile.FailFast:
			return 0, c.recordError()
		case c.o.Mode == textfile.Permissive:
			row.field(c.o.CorruptColumn).widen(types.KindString, 0, 0)
		}
	}
}

// checkNames allows names that differ only in case: a query that uses one is ambiguous, and others are not affected.
func checkNames(fields []types.Field) error {
	for _, f := range fields {
		if !utf8.ValidString(f.Name) {
			return sqlerr.MalformedRecordInParsing.New("The JSON name %s is not valid UTF-8.", textfile.Excerpt(f.Name)).
				Suggest(textfile.EncodingAdvice)
		}
	}
	return nil
}

func pathList(files []store.File) string {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.Path
	}
	return strings.Join(paths, ", ")
}
