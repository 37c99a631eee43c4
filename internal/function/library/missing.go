package library

// Missing lists the functions of Spark that gsql refuses by name.
var Missing = []string{"parse_json", "try_parse_json", "variant_get", "try_variant_get"}
