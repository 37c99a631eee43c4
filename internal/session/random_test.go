package session

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gsql/gsql/optimizer"
	"github.com/gsql/gsql/physical/threshold"
)

// The tests here compare random queries with plain loops over the same rows.

// row holds small numbers, and null for NULL.
type row []int

const null = -99

func (r row) String() string {
	cells := make([]string, len(r))
	for i, value := range r {
		cells[i] = strings.Replace(fmt.Sprint(value), fmt.Sprint(null), "null", 1)
	}
	return "[" + strings.Join(cells, ",") + "]"
}

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

// randomTable makes the view name(k, j, v, id), with NULLs and repeated keys, and sometimes no rows.
func randomTable(t *testing.T, s *Session, rng *rand.Rand, name string) []row {
	rows := make([]row, pick(rng, 0, 1, 4, 12, 40, 60))
	keys := pick(rng, 1, 3, 8, 50)
	nulls := pick(rng, 0, 0, 0.2, 0.7)
	tuples := []string{"(0, 0, 0, -1)"}
	for id := range rows {
		rows[id] = row{rng.IntN(keys), rng.IntN(3), rng.IntN(10), id}
		for i := range 3 {
			if rng.Float64() < nulls {
				rows[id][i] = null
			}
		}
		tuples = append(tuples, "("+strings.Trim(rows[id].String(), "[]")+")")
	}
	values := fmt.Sprintf("SELECT * FROM VALUES %s AS t(k, j, v, id) WHERE id >= 0", strings.Join(tuples, ", "))
	if rng.IntN(4) > 0 {
		mustRun(t, s, "CREATE TEMP VIEW "+name+" AS "+values)
	} else {
		mustRun(t, s, "CREATE TABLE "+name+" USING parquet AS "+values) // dictionaries, statistics and runtime filters
	}
	return rows
}

func randomSession(t *testing.T, rng *rand.Rand, thresholds *threshold.Set) *Session {
	s := newSession(t, Options{
		Threads: pick(rng, 1, 2, 4), BatchSize: pick(rng, 1, 3, 7, 4096), Thresholds: thresholds,
		MemoryLimit: pick[int64](rng, 64, 4<<10, plentyOfMemory, plentyOfMemory),
		Optimizer:   optimizer.Options{RequiredOnly: rng.IntN(4) == 0, AfterRule: checkPlans},
	})
	mustRun(t, s, "SET spark.sql.autoBroadcastJoinThreshold = "+pick(rng, "-1", "0", "10MB"))
	if rng.IntN(2) == 0 {
		mustRun(t, s, "SET spark.sql.shuffle.partitions = "+pick(rng, "1", "3", "16"))
	}
	return s
}

func eachSeed(t *testing.T, seeds int, test func(t *testing.T, s *Session, rng *rand.Rand)) {
	for name, thresholds := range map[string]*threshold.Set{"default": threshold.Default(), "thresholds": threshold.Lowest()} {
		for seed := range uint64(seeds) {
			t.Run(fmt.Sprint(name, "/seed", seed), func(t *testing.T) {
				t.Parallel()
				rng := rand.New(rand.NewPCG(seed, 1))
				test(t, randomSession(t, rng, thresholds), rng)
			})
		}
	}
}

func wantRows(t *testing.T, s *Session, query string, want []row, ordered bool) {
	t.Helper()
	got := mustRun(t, s, query).rows
	texts := make([]string, len(want))
	for i, r := range want {
		texts[i] = r.String()
	}
	if !ordered {
		slices.Sort(got)
		slices.Sort(texts)
	}
	if !slices.Equal(got, texts) {
		t.Errorf("%s\nwith %+v\n got %.600s\nwant %.600s", query, s.options, strings.Join(got, ""), strings.Join(texts, ""))
	}
}

// keyForms spell a key in types that take different paths. Each keeps equality and NULL.
var keyForms = []string{
	"%s", "%s", "%s * 1000000007L", "string(%s)", "concat('a rather long key, number ', %s)",
	"%s * 1.5D", "CAST(%s AS DECIMAL(30, 2))", "if(%[1]s IS NULL, NULL, array(%[1]s))",
}

// condition is a predicate over one row of each of two tables, as SQL and in Go.
type condition struct {
	sql   string
	holds func(a, b row) bool
}

func randomCondition(rng *rand.Rand, a, b string) condition {
	known := func(x, y int) bool { return x != null && y != null }
	form := pick(rng, keyForms...)
	k := func(table string) string { return fmt.Sprintf(form, table+".k") }
	terms := []condition{pick(rng,
		condition{k(a) + " = " + k(b), func(a, b row) bool { return known(a[0], b[0]) && a[0] == b[0] }},
		condition{k(b) + " = " + k(a), func(a, b row) bool { return known(a[0], b[0]) && a[0] == b[0] }},
		condition{k(a) + " <=> " + k(b), func(a, b row) bool { return a[0] == b[0] }},
		condition{a + ".id = " + b + ".k", func(a, b row) bool { return known(a[3], b[0]) && a[3] == b[0] }},
		condition{a + ".k = " + b + ".id", func(a, b row) bool { return known(a[0], b[3]) && a[0] == b[3] }},
		condition{a + ".k < " + b + ".k", func(a, b row) bool { return known(a[0], b[0]) && a[0] < b[0] }},
	)}
	for range rng.IntN(3) {
		terms = append(terms, pick(rng,
			condition{a + ".j = " + b + ".j", func(a, b row) bool { return known(a[1], b[1]) && a[1] == b[1] }},
			condition{a + ".j <=> " + b + ".j", func(a, b row) bool { return a[1] == b[1] }},
			condition{a + ".v <> " + b + ".v", func(a, b row) bool { return known(a[2], b[2]) && a[2] != b[2] }},
			condition{a + ".k > 0", func(a, _ row) bool { return a[0] > 0 }},
			condition{b + ".v IS NULL", func(_, b row) bool { return b[2] == null }},
			condition{"(" + a + ".j = 0 AND " + b + ".v > 3 OR " + a + ".j = 1 AND " + b + ".v > 6)",
				func(a, b row) bool { return (a[1] == 0 && b[2] > 3) || (a[1] == 1 && b[2] > 6) }},
		))
	}
	return allOf(terms)
}

func allOf(terms []condition) condition {
	texts := make([]string, len(terms))
	for i, term := range terms {
		texts[i] = term.sql
	}
	return condition{strings.Join(texts, " AND "), func(a, b row) bool {
		return !slices.ContainsFunc(terms, func(term condition) bool { return !term.holds(a, b) })
	}}
}

const tableWidth = 4

// naiveJoin joins rows to a table. The condition reads the table at offset in each left row.
func naiveJoin(kind string, left []row, width, offset int, right []row, on condition) (joined []row) {
	matched := make([]bool, len(right))
	for _, a := range left {
		found := false
		for i, b := range right {
			if on.holds(a[offset:], b) {
				found, matched[i] = true, true
				if kind != "SEMI" && kind != "ANTI" {
					joined = append(joined, slices.Concat(a, b))
				}
			}
		}
		if (kind == "SEMI" && found) || (kind == "ANTI" && !found) {
			joined = append(joined, a)
		} else if !found && (kind == "LEFT" || kind == "FULL") {
			joined = append(joined, slices.Concat(a, slices.Repeat(row{null}, tableWidth)))
		}
	}
	for i, b := range right {
		if !matched[i] && (kind == "RIGHT" || kind == "FULL") {
			joined = append(joined, slices.Concat(slices.Repeat(row{null}, width), b))
		}
	}
	return joined
}

func TestRandomJoins(t *testing.T) {
	eachSeed(t, 120, func(t *testing.T, s *Session, rng *rand.Rand) {
		names := []string{"a", "b", "c"}
		tables := map[string][]row{}
		for _, name := range names {
			tables[name] = randomTable(t, s, rng, name)
		}
		for range 6 {
			from := "a"
			visible := []string{"a"}
			rows := tables["a"]
			for _, name := range names[1 : 2+rng.IntN(2)] {
				kind := pick(rng, "INNER", "INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI")
				other := rng.IntN(len(visible))
				on := randomCondition(rng, visible[other], name)
				from = fmt.Sprintf("%s %s JOIN %s ON %s", from, kind, name, on.sql)
				rows = naiveJoin(kind, rows, tableWidth*len(visible), tableWidth*other, tables[name], on)
				if kind != "SEMI" && kind != "ANTI" {
					visible = append(visible, name)
				}
			}
			if rng.IntN(2) == 0 {
				x, y := rng.IntN(len(visible)), rng.IntN(len(visible))
				isNull := condition{visible[x] + ".k IS NULL", func(a, _ row) bool { return a[0] == null }}
				where := pick(rng, randomCondition(rng, visible[x], visible[y]), isNull)
				from += " WHERE " + where.sql
				rows = slices.DeleteFunc(rows, func(r row) bool { return !where.holds(r[tableWidth*x:], r[tableWidth*y:]) })
			}
			for _, hint := range []string{"NO_SUCH_HINT", "BROADCAST", "MERGE", "SHUFFLE_HASH", "SHUFFLE_REPLICATE_NL", "NO_BROADCAST"} {
				wantRows(t, s, fmt.Sprintf("SELECT /*+ %s(%s) */ * FROM %s", hint, pick(rng, "a", "b", "b, c"), from), rows, false)
			}
		}
	})
}

func TestRandomSubqueries(t *testing.T) {
	eachSeed(t, 80, func(t *testing.T, s *Session, rng *rand.Rand) {
		outer, inner := randomTable(t, s, rng, "a"), randomTable(t, s, rng, "b")
		for range 4 {
			on := randomCondition(rng, "a", "b")
			hint := pick(rng, "", "/*+ MERGE(b) */", "/*+ SHUFFLE_HASH(b) */")
			var values, notIn, pairNotIn, plainNotIn []row
			for _, a := range outer {
				matches := slices.DeleteFunc(slices.Clone(inner), func(b row) bool { return !on.holds(a, b) })
				last := null
				if len(matches) > 0 {
					last = matches[len(matches)-1][2]
				}
				values = append(values, row{a[3], len(matches), min(len(matches), 1), last})
				mayEqual := func(columns ...int) func(row) bool {
					return func(b row) bool {
						return !slices.ContainsFunc(columns, func(c int) bool { return a[c] != null && b[c] != null && a[c] != b[c] })
					}
				}
				if !slices.ContainsFunc(matches, mayEqual(2)) {
					notIn = append(notIn, a)
				}
				if !slices.ContainsFunc(inner, mayEqual(0, 2)) {
					pairNotIn = append(pairNotIn, a)
				}
				if !slices.ContainsFunc(inner, mayEqual(0)) {
					plainNotIn = append(plainNotIn, a)
				}
			}
			wantRows(t, s, fmt.Sprintf(`SELECT id, (SELECT %[1]s count(*) FROM b WHERE %[2]s), int(EXISTS (SELECT %[1]s 1 FROM b WHERE %[2]s)),
				(SELECT %[1]s v FROM b WHERE %[2]s ORDER BY b.id DESC LIMIT 1) FROM a`, hint, on.sql), values, false)
			wantRows(t, s, fmt.Sprintf("SELECT * FROM a WHERE v NOT IN (SELECT %s v FROM b WHERE %s)", hint, on.sql), notIn, false)
			wantRows(t, s, fmt.Sprintf("SELECT * FROM a WHERE (k, v) NOT IN (SELECT %s k, v FROM b)", hint), pairNotIn, false)
			wantRows(t, s, fmt.Sprintf("SELECT * FROM a WHERE k NOT IN (SELECT %s k FROM b)", hint), plainNotIn, false)
		}
	})
}

// present returns column v of the rows, without NULLs.
func present(rows []row) (values []int) {
	for _, r := range rows {
		if r[2] != null {
			values = append(values, r[2])
		}
	}
	return values
}

func sumOf(values []int) int {
	if len(values) == 0 {
		return null
	}
	total := 0
	for _, value := range values {
		total += value
	}
	return total
}

func elementOf(values []int, i int) int {
	if i < 0 || i >= len(values) {
		return null
	}
	return values[i]
}

func TestRandomGroupsAndSorts(t *testing.T) {
	eachSeed(t, 80, func(t *testing.T, s *Session, rng *rand.Rand) {
		table := randomTable(t, s, rng, "a")
		// A join in front gives the keys dictionaries, and more rows.
		const copies = 9
		from := "a JOIN range(9) r ON r.id >= 0 JOIN range(3) q ON q.id = r.id % 3"
		groups := map[row2][]row{}
		for _, r := range table {
			groups[row2{r[0], r[1]}] = append(groups[row2{r[0], r[1]}], r)
		}
		var want []row
		for key, rows := range groups {
			distinct := slices.Compact(slices.Sorted(slices.Values(present(rows))))
			for range 3 {
				want = append(want, row{key[0], key[1], len(rows) * copies / 3, len(distinct), sumOf(distinct), elementOf(distinct, 0)})
			}
		}
		wantRows(t, s, fmt.Sprintf("SELECT max(k), j, count(*), count(DISTINCT v), sum(DISTINCT v), min(v) FROM %s GROUP BY %s, j, q.id",
			from, fmt.Sprintf(pick(rng, keyForms...), "k")), want, false)
		wantRows(t, s, fmt.Sprintf("SELECT k, j, count(*), count(DISTINCT v), sum(DISTINCT v + 0), min(v) FROM %s GROUP BY k, j, q.id",
			from), want, false)

		slices.SortFunc(table, func(a, b row) int {
			return cmp.Or(cmp.Compare(b[1], a[1]), cmp.Compare(a[2], b[2]), cmp.Compare(b[3], a[3]))
		})
		order := fmt.Sprintf("SELECT * FROM a ORDER BY %s DESC, %s, id DESC",
			fmt.Sprintf(pick(rng, keyForms...), "j"), fmt.Sprintf(pick(rng, keyForms...), "v"))
		offset, limit := min(rng.IntN(4), len(table)), rng.IntN(6)
		wantRows(t, s, order, table, true)
		wantRows(t, s, fmt.Sprintf("%s LIMIT %d OFFSET %d", order, limit, offset), table[offset:min(offset+limit, len(table))], true)
	})
}

// Every worker's table has groups that others have too, between groups of its own.
func TestGroupsThatOnlySomeWorkersHave(t *testing.T) {
	const rows, shared = 20_000, 500
	ids := map[int][]int{}
	for id := range rows {
		key := []int{id * 7 % shared, 2*rows - id}[id%2]
		ids[key] = append(ids[key], id)
	}
	var want []row
	for key, own := range ids {
		sum := 0
		for _, id := range own {
			sum += id
		}
		want = append(want, row{key, len(own), sum, own[len(own)-1], len(own)})
	}
	limits := threshold.Default()
	limits.LookedUpGroups = 1
	s := newSession(t, Options{Threads: 3, BatchSize: 16, MemoryLimit: plentyOfMemory, Thresholds: limits})
	from := fmt.Sprintf("(SELECT id, if(id %% 2 = 0, id * 7 %% %d, %d - id) AS k FROM range(%d))", shared, 2*rows, rows)
	const results = "max(k), count(*), int(sum(double(id))), int(max_by(string(id), id)), size(collect_list(id))"
	for _, form := range keyForms[1:] {
		wantRows(t, s, fmt.Sprintf("SELECT %s FROM %s GROUP BY %s", results, from, fmt.Sprintf(form, "k")), want, false)
	}
}

type row2 [2]int

// naiveWindows computes, for row i of a sorted partition, the functions of TestRandomWindows.
func naiveWindows(partition []row, i, before, after int) row {
	r := partition[i]
	frame := partition[min(max(i-before, 0), len(partition)):min(max(i+after+1, i-before, 0), len(partition))]
	near := slices.DeleteFunc(slices.Clone(partition), func(o row) bool { return o[0] < r[0]-2 || o[0] > r[0]+1 })
	upTo := slices.DeleteFunc(slices.Clone(partition), func(o row) bool { return o[0] > r[0] })
	keys := map[int]bool{}
	for _, o := range upTo {
		keys[o[0]] = true
	}
	earlier := present(partition[:i])
	lead := -1
	if i+2 < len(partition) {
		lead = partition[i+2][2]
	}
	return row{
		r[3], sumOf(present(frame)), elementOf(present(frame), 0), elementOf(present(frame), 1), len(near),
		sumOf(present(upTo)), sumOf(present(partition)),
		1 + slices.IndexFunc(partition, func(o row) bool { return o[0] == r[0] }), len(keys), i + 1, elementOf(earlier, len(earlier)-1), lead,
	}
}

func TestRandomWindows(t *testing.T) {
	eachSeed(t, 80, func(t *testing.T, s *Session, rng *rand.Rand) {
		table := randomTable(t, s, rng, "a")
		partitioned := rng.IntN(3) > 0
		slices.SortStableFunc(table, func(a, b row) int { return cmp.Compare(a[0], b[0]) })
		before, after := pick(rng, 0, 1, 5, 100), pick(rng, 0, 2, 9, 100)
		var want []row
		for _, r := range table {
			partition := slices.DeleteFunc(slices.Clone(table), func(o row) bool { return partitioned && o[1] != r[1] })
			want = append(want, naiveWindows(partition, slices.IndexFunc(partition, func(o row) bool { return o[3] == r[3] }), before, after))
		}
		by := map[bool]string{true: "PARTITION BY j"}[partitioned]
		wantRows(t, s, fmt.Sprintf(`SELECT id, sum(v) OVER f, first(v, true) OVER f, nth_value(v, 2) IGNORE NULLS OVER f,
			count(*) OVER (%[1]s ORDER BY k RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING), sum(v) OVER p, sum(v) OVER (%[1]s),
			rank() OVER p, dense_rank() OVER p, row_number() OVER o, lag(v) IGNORE NULLS OVER o, lead(v, 2, -1) OVER o
			FROM a WINDOW p AS (%[1]s ORDER BY k), o AS (%[1]s ORDER BY k, id),
				f AS (%[1]s ORDER BY k, id ROWS BETWEEN %[2]d PRECEDING AND %[3]d FOLLOWING)`,
			by, before, after), want, false)

		// Windows above another, which may or may not share its order. Over the row numbers, min gives 1 and count gives them back.
		var stacked []row
		for _, r := range want {
			stacked = append(stacked, row{r[0], r[9], 1, r[7], r[6], len(table)})
		}
		wantRows(t, s, fmt.Sprintf(`SELECT id, again, low, place, total, count(total = 0 OR true) OVER () FROM (
			SELECT id, again, low, rank() OVER (%[1]s ORDER BY k) AS place, sum(v + 0 * again) OVER (%[1]s) AS total FROM (
				SELECT *, count(n + 1) OVER o AS again, min(n) OVER o AS low FROM (SELECT *, row_number() OVER (%[1]s ORDER BY k, id) AS n FROM a)
				WINDOW o AS (%[1]s ORDER BY k, id)))`, by), stacked, false)

		const firstRank = 7 // rank, dense_rank and row_number follow one another in a row of want
		for i, call := range []string{
			"rank() OVER (%s ORDER BY k)", "dense_rank() OVER (%s ORDER BY k)", "row_number() OVER (%s ORDER BY k, id)",
		} {
			var top []row
			for _, r := range want {
				if r[firstRank+i] <= 2 {
					top = append(top, row{r[0], r[firstRank+i]})
				}
			}
			wantRows(t, s, fmt.Sprintf("SELECT * FROM (SELECT id, "+call+" AS pos FROM a) WHERE pos <= 2", by), top, false)
		}
	})
}
