package sql

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
)

// unsupportedObjects are what CREATE, ALTER, DROP and DESCRIBE may name in Spark, Hive or Databricks, and gsql does not have.
const unsupportedObjects = `BLOOMFILTER INDEX, CLEAN ROOM, CONNECTION, CREDENTIAL, EXTERNAL LOCATION, FLOW, FOREIGN CATALOG, GROUP, INDEX,
	LIVE TABLE, LIVE VIEW, MACRO, MATERIALIZED VIEW, POLICY, PROCEDURE, PROVIDER, RECIPIENT, ROLE, SERVER, SERVICE CREDENTIAL, SHARE,
	STORAGE CREDENTIAL, STREAMING LIVE TABLE, STREAMING LIVE VIEW, INCREMENTAL LIVE TABLE, STREAMING TABLE, STREAMING VIEW,
	EXTERNAL VOLUME, VOLUME`

const resources = "JAR, JARS, FILE, FILES, ARCHIVE, ARCHIVES"

// refusedAfter has the first word of each statement of Spark, Hive, Delta or Databricks that gsql lacks,
// and the phrases that may follow it. An empty phrase stands for anything.
func refusedAfter(verb string) (phrases string, found bool) {
	switch verb {
	case "CALL", "COMMIT", "DENY", "DFS", "GRANT", "PUT", "REVOKE", "ROLLBACK", "UNLOCK", "LOCK",
		"REORG", "FSCK", "GENERATE", "SYNC", "UNDROP", "SOURCE", "RELOAD", "ABORT":
		return "", true
	case "ADD", "LIST":
		return resources + ",", true
	case "DELETE":
		return resources, true
	case "ALTER":
		return unsupportedObjects + ", CATALOG", true
	case "ANALYZE":
		return "TABLES", true
	case "APPLY":
		return "CHANGES", true
	case "AUTO":
		return "CDC", true
	case "BEGIN":
		return "TRANSACTION, WORK", true
	case "CACHE":
		return "SELECT", true
	case "CONVERT":
		return "TO DELTA", true
	case "COPY":
		return "INTO", true
	case "CREATE", "DESCRIBE", "DESC", "DROP":
		return unsupportedObjects, true
	case "EXPORT", "IMPORT":
		return "TABLE,", true
	case "GET", "REMOVE":
		return "DIAGNOSTICS,", true
	case "COMPUTE":
		return "STATS, INCREMENTAL STATS", true
	case "INVALIDATE":
		return "METADATA", true
	case "MSCK":
		return "REPAIR PRIVILEGES", true
	case "REFRESH":
		return "FOREIGN, MATERIALIZED VIEW, STREAMING TABLE", true
	case "SET", "UNSET":
		return "COLLATION, RECIPIENT, ROLE, TAG", true
	case "SHOW":
		return `CREATE DATABASE, CREATE MATERIALIZED VIEW, CREATE SCHEMA, CREATE VIEW,
			ALL IN SHARE, COLLATIONS, COMPACTIONS, CONF, CONNECTIONS, CREDENTIALS, CURRENT ROLES, EFFECTIVE POLICIES, EXTERNAL LOCATIONS,
			GRANT, GRANTS, GROUPS, INDEX, INDEXES, LOCKS, MATERIALIZED VIEWS, POLICIES, PRINCIPALS, PROCEDURES, PROVIDERS, RECIPIENTS,
			ROLE, ROLES, SERVICE CREDENTIALS, SHARES, STORAGE CREDENTIALS, TABLES DROPPED, TRANSACTIONS, USERS, VOLUMES`, true
	case "START":
		return "TRANSACTION", true
	}
	return "", false
}

// refusalAdvice says what to do in place of a statement, by its first word or by all of its name.
var refusalAdvice = map[string]string{
	"COPY":             "Use INSERT INTO with a query on the files.",
	"DESCRIBE":         "For a column of a table with that name, write DESCRIBE TABLE.",
	"SOURCE":           "Run the other script first, with -i.",
	"CREATE VOLUME":    "Use a local folder, or --mount one in its place.",
	"ANALYZE TABLES":   "Analyze each table.",
	"CREATE PROCEDURE": "Put the statements in a script.",
}

// refuseStatement fails, naming it, if the statement is one that gsql lacks.
func (c *cursor) refuseStatement() {
	if c.sees("%") && c.peek(1).kind == wordToken {
		panic(refusedCell(c.text(c.peek(1))).At(c.here().Pos))
	}
	if c.sees("!") {
		panic(c.unsupported("shell commands"))
	}
	probe := *c
	verb := probe.next().key
	phrases, found := refusedAfter(verb)
	if !found {
		return
	}
	if verb == "DESC" {
		verb = "DESCRIBE"
	}
	name := verb
	for verb == "CREATE" || verb == "DROP" {
		if probe.accept("OR REFRESH") {
			name += " OR REFRESH"
		} else if !probe.accept("OR REPLACE", "TEMPORARY", "TEMP", "PRIVATE") {
			break
		}
	}
	for phrase := range strings.SplitSeq(phrases, ",") {
		after := probe
		phrase = strings.TrimSpace(phrase)
		// After these verbs a table or a setting may have the same name, but then no other name follows.
		ambiguous := slices.Contains([]string{"DESCRIBE", "REFRESH", "SET"}, verb)
		if phrase == "" || after.accept(phrase) && (!ambiguous || after.peek(0).isName() || after.peek(0).kind == stringToken) {
			panic(refusal(verb, strings.TrimSpace(name+" "+phrase)).At(c.here().Pos))
		}
	}
	if name != verb {
		panic(refusal(verb, name).At(c.here().Pos))
	}
}

func refusal(verb, name string) *sqlerr.Error {
	err := sqlerr.Unsupported("the statement %s", name)
	for _, key := range []string{name, verb} {
		if advice := refusalAdvice[key]; advice != "" {
			return err.Suggest("%s", advice)
		}
	}
	return err
}
