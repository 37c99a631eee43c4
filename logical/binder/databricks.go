package binder

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/function/library"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/sql"
)

// databricksSynonyms are Databricks' other names for functions of Spark.
var databricksSynonyms = map[string]string{"iff": "if", "charindex": "locate", "getdate": "current_timestamp"}

// databricksFunctions are those of its own that gsql lacks, beside the families ai_, h3_ and st_.
const databricksFunctions = `cloud_files_state current_metastore current_recipient current_version event_log getargument http_request
	is_account_group_member is_member list_secrets measure read_kafka read_kinesis read_pubsub read_pulsar read_state_metadata
	read_statestore remote_query schema_of_json_agg secret table_changes try_secret vector_search`

// databricksFunction returns the function that a call of no other function means on Databricks, or nil.
func (b *binder) databricksFunction(call *sql.Call) *function.Function {
	if name := databricksSynonyms[call.Name]; name != "" {
		b.noteDatabricks(call.Name+"()", "Write "+name+"().", call.At)
		return library.Lookup(name)
	}
	family, _, _ := strings.Cut(call.Name, "_")
	isUnsupported := slices.Contains(strings.Fields(databricksFunctions), call.Name) || family == "ai" || family == "h3" || family == "st"
	if isUnsupported && call.Pos.InNotebook() {
		panic(unsupported(call.Pos, "Databricks' function `%s`", call.Name))
	}
	return nil
}

func (b *binder) noteDatabricks(form, remedy string, at sql.At) {
	if e := (logical.Extension{Form: form, Remedy: remedy, Databricks: true, Pos: at.Pos}); !slices.Contains(b.query.Extensions, e) {
		b.query.Extensions = append(b.query.Extensions, e)
	}
}
