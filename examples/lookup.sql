-- A five-row lookup that is derived from a large table is broadcast, with no hint and no ANALYZE.
--
--   gsql examples/lookup.sql

CREATE TEMP VIEW documents AS
SELECT id AS doc_id,
       CASE id % 5 WHEN 0 THEN 'wiki' WHEN 1 THEN 'news' WHEN 2 THEN 'reviews' WHEN 3 THEN 'questions' ELSE 'answers' END AS source,
       100 + id % 997 AS words
FROM range(3900000);

CREATE TEMP VIEW sources AS
SELECT source, avg(words) AS mean_words FROM documents GROUP BY source;

CREATE TEMP VIEW long_documents AS
SELECT d.source, count(*) AS documents
FROM documents d JOIN sources s ON d.source = s.source
WHERE d.words > 1.5 * s.mean_words
GROUP BY d.source;

-- The reason for the join gives the size of the lookup: five rows.
EXPLAIN SELECT * FROM long_documents;

SELECT * FROM long_documents ORDER BY source;
