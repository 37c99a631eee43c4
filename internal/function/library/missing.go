package library

import "strings"

// gap is a group of Spark's functions that gsql lacks.
type gap struct{ topic, names string }

var gaps = []gap{
	{"TIME, which Spark 4.1 also turns off by default", "current_time make_time time time_diff time_trunc to_time try_to_time"},
	{"Collations", "collate collations"},
	{"XML", "from_xml schema_of_xml to_xml"},
	{"Avro and Protobuf", "from_avro from_protobuf schema_of_avro to_avro to_protobuf"},
	{"Geometry", "st_asbinary st_geogfromwkb st_geomfromwkb st_setsrid st_srid"},
	{"Stored sketches", `approx_top_k_accumulate approx_top_k_combine approx_top_k_estimate count_min_sketch
		hll_sketch_agg hll_sketch_estimate hll_union hll_union_agg
		kll_merge_agg_bigint kll_merge_agg_double kll_merge_agg_float
		kll_sketch_agg_bigint kll_sketch_agg_double kll_sketch_agg_float
		kll_sketch_get_n_bigint kll_sketch_get_n_double kll_sketch_get_n_float
		kll_sketch_get_quantile_bigint kll_sketch_get_quantile_double kll_sketch_get_quantile_float
		kll_sketch_get_rank_bigint kll_sketch_get_rank_double kll_sketch_get_rank_float
		kll_sketch_merge_bigint kll_sketch_merge_double kll_sketch_merge_float
		kll_sketch_to_string_bigint kll_sketch_to_string_double kll_sketch_to_string_float
		theta_difference theta_intersection theta_intersection_agg theta_sketch_agg theta_sketch_estimate theta_union theta_union_agg`},
	{"Delta's change data feed", "table_changes"},
	{"The JVM and Spark's own workings", "java_method python_worker_logs reflect sql_keywords try_reflect"},
	{"CASE written as a call", "when"},
}

// Missing lists the functions and table functions of Spark that gsql refuses by name.
var Missing = func() (names []string) {
	for _, g := range gaps {
		names = append(names, strings.Fields(g.names)...)
	}
	return names
}()
