package session

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/storage/store/storetest"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/sql"
)

const cellBreak = "\n-- COMMAND ----------\n"

var scripts = []string{
	"BEGIN END", "BEGIN TRANSACTION ; SELECT ';' /* ; */ , r'\\' ; -- ;\r\n SELECT /*+ BROADCAST ( s ) */ `a` FROM s ;",
	"BEGIN NOT ATOMIC DECLARE c CONDITION FOR SQLSTATE '22012' ; DECLARE x , y ARRAY < INT > ; " +
		"DECLARE EXIT HANDLER FOR DIVIDE_BY_ZERO , SQLSTATE VALUE '22003' , NOT FOUND h : BEGIN SET v = 2 ; LEAVE h ; END h ; SELECT 1 / 0 ; END",
	"BEGIN l : LOOP SET ( v ) = ( SELECT v + 1 ) ; CASE WHEN v > 2 THEN LEAVE l ; WHEN NULL THEN BEGIN ( SELECT 1 ) ; END ; END CASE ; " +
		"END LOOP l ; END ; VALUES ( v )",
	"BEGIN DECLARE begin INT DEFAULT 1 ; IF begin = 0 THEN SELECT 1 AS end ; ELSEIF EXISTS ( TABLE s ) THEN " +
		"SELECT CASE WHEN true THEN begin ELSE 0 END ; END IF ; END",
	"BEGIN DECLARE n = 's' ; FOR SELECT a FROM IDENTIFIER ( n ) DO EXECUTE IMMEDIATE 'SELECT:p' USING a AS p ; END FOR ; END",
	"DECLARE OR REPLACE VARIABLE w STRING ; SET VAR w = 'BEGIN/**/SELECT(1);END' ; EXECUTE IMMEDIATE w ; DROP TEMPORARY VARIABLE w",
	"BEGIN CREATE TABLE u ( a INT ) ; INSERT INTO u SELECT a FROM s ; SET TIME ZONE 'UTC' ; USE default ; DROP TABLE u ; END",
	"-- Databricks notebook source\n-- MAGIC %md it's" + cellBreak + "-- DBTITLE 1,One\nCREATE WIDGET TEXT p DEFAULT 'a' ; SELECT :p" +
		cellBreak + "-- MAGIC %sql\n-- MAGIC SELECT 'a\n-- MAGIC b'" + cellBreak + "-- MAGIC %run ./other" + cellBreak + "-- MAGIC %python x",
	"# Databricks notebook source\n# COMMAND ----------\n# MAGIC %sql BEGIN SELECT 2 ; END\n# COMMAND ----------\nprint(1)\n",
}

// FuzzScript splits a script or a notebook, after some edits of its words, and then checks and runs its statements.
// Only the dry run gets those that could write, and no path leads out of a temporary folder.
func FuzzScript(f *testing.F) {
	var words []string
	for i, script := range slices.Concat(programs, scripts) {
		words = append(words, strings.Split(script, " ")...)
		f.Add(script, []byte{})
		f.Add(script, []byte{byte(i), 5, 0, byte(7 * i)})
	}
	o := Options{Warehouse: f.TempDir(), TempDir: f.TempDir(), Mounts: storetest.Confine(f.TempDir()), Threads: 1, MemoryLimit: 64 << 20}
	f.Fuzz(func(t *testing.T, script string, edits []byte) {
		if script = spliced(script, edits, words); len(script) > longestFuzzed {
			t.Skip()
		}
		checkSplit(t, script)
		parses := false
		for src := range sql.Split("", script) {
			_, noCell := sql.RunTarget(src)
			tree, err := sql.Parse(src)
			if isBug(noCell) || isBug(err) {
				t.Fatalf("%q\n%s", src.Text, explained(err))
			}
			if parses = parses || err == nil; isMadeOfTokens(tree) {
				checkAsCell(t, src.Text)
			}
		}
		if parses {
			runConfined(t, o, script, true)
			runConfined(t, o, script, false)
		}
	})
}

// spliced makes one edit for each four bytes: where, how many words go and come, and which come.
func spliced(script string, edits []byte, words []string) string {
	const mostEdits = 6
	parts := strings.Split(script, " ")
	for edits = edits[:min(len(edits), 4*mostEdits)]; len(edits) >= 4; edits = edits[4:] {
		at, from := int(edits[0])%(len(parts)+1), (int(edits[2])<<8|int(edits[3]))%len(words)
		parts = slices.Replace(parts, at, min(at+int(edits[1]%4), len(parts)), words[from:min(from+int(edits[1]/4%8), len(words))]...)
	}
	return strings.Join(parts, " ")
}

// isMadeOfTokens is false for SET, whose value may be any text, even with an open quote.
func isMadeOfTokens(tree sql.Statement) bool {
	_, isSet := tree.(*sql.Set)
	return tree != nil && !isSet
}

func tokensOf(text string) (tokens []string) {
	for token := range sql.Tokens(text) {
		tokens = append(tokens, token.Text)
	}
	return tokens
}

// checkSplit requires true positions, that only semicolons lie between statements, and that what parses as one statement stays one.
func checkSplit(t *testing.T, script string) {
	end, count, between := 0, 0, ""
	for offset, src := range sql.SplitWithOffsets("", script) {
		before := script[:offset]
		column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
		if src.LinesBefore != strings.Count(before, "\n") || src.ColumnsBefore != column && utf8.ValidString(before) {
			t.Fatalf("%q: %q is not at %d:%d", script, src.Text, src.LinesBefore+1, src.ColumnsBefore+1)
		}
		if src.Notebook {
			continue
		}
		if offset < end || !strings.HasPrefix(script[offset:], src.Text) {
			t.Fatalf("%q: %q is not at offset %d", script, src.Text, offset)
		}
		between += script[end:offset]
		end, count = offset+len(src.Text), count+1
	}
	if sql.IsNotebook(script) {
		return
	}
	if lost := strings.Join(tokensOf(between+script[end:]), ""); strings.Trim(lost, ";") != "" {
		t.Fatalf("%q: no statement has %q", script, lost)
	}
	if tree, _ := sql.Parse(&sqlerr.Source{Text: script}); isMadeOfTokens(tree) && (count != 1 || !sql.Complete(script+"\r;")) {
		t.Fatalf("%q parses as one statement, but is split into %d, or has no end", script, count)
	}
}

// checkAsCell requires that a statement comes out of a notebook as it went in.
func checkAsCell(t *testing.T, statement string) {
	notebook := "-- Databricks notebook source\n-- MAGIC %sql\n-- MAGIC " + strings.ReplaceAll(statement, "\n", "\n-- MAGIC ") + cellBreak
	var got []string
	for src := range sql.Split("", notebook) {
		got = append(got, tokensOf(src.Text)...)
	}
	if !slices.Equal(got, tokensOf(statement)) {
		t.Fatalf("%q in a cell is %q", statement, got)
	}
}

func runConfined(t *testing.T, o Options, script string, dry bool) {
	var s *Session
	o.DryRun = dry
	o.PrepareInner = func(ctx context.Context, tree sql.Statement, params expr.Params) (*Statement, error) {
		if !dry && mayWrite(tree) {
			return nil, sqlerr.UserRaisedException.New("Only the dry run has this statement.")
		}
		return s.PrepareTree(ctx, tree, params)
	}
	s = New(o)
	for _, setUp := range []string{
		"CREATE TEMP VIEW s AS SELECT int(id) a, 2 b, named_struct('x', 1) c FROM range(1, 3)", "DECLARE v = 1",
		"CREATE TEMP FUNCTION f(n BIGINT) RETURN n + 1",
	} {
		mustRun(t, s, setUp)
	}
	if dry {
		mustRun(t, s, "CREATE TABLE t (a INT, b INT, c STRUCT<x INT>) USING delta")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond) // a loop may have no end
	defer cancel()
	for src := range sql.Split("", script) {
		var st *Statement
		tree, err := s.Parse(ctx, src, expr.Params{})
		if err == nil {
			st, err = o.PrepareInner(ctx, tree, expr.Params{})
		}
		if err == nil {
			err = st.Run(ctx, func(*vector.Batch) error { return nil })
		}
		if isBug(err) {
			t.Fatalf("%q (dry run: %v)\n%s", script, dry, explained(err))
		}
	}
}

// mayWrite is false for a block and for EXECUTE IMMEDIATE, whose own statements are asked about in their turn.
func mayWrite(tree sql.Statement) bool {
	switch tree.(type) {
	case *sql.Query, *sql.Block, *sql.ExecuteImmediate, *sql.DeclareVariables, *sql.SetVariables, *sql.Widget:
		return false
	}
	return true
}
