-- Arrays, maps, structs, lambdas and generators.
array(qty, den), array(qty, amt), array(txt, qty), array(), array(NULL), array(array(1), array(den)), array(1, 2)[den], split(tags, ',')[-1], split(tags, ',')[9], get(split(tags, ','), 0)
size(split(tags, ',')), cardinality(array(qty)), array_size(split(tags, ',')), size(map(1, 2)), size(NULL), element_at(split(tags, ','), 1), element_at(split(tags, ','), -1), element_at(split(tags, ','), 5), try_element_at(split(tags, ','), 2)
array_contains(split(tags, ','), 'b'), array_contains(array(qty, den), 7), array_contains(array(1, 2), qty), array_contains(array(qty), 7.0), array_position(split(tags, ','), 'b'), array_remove(split(tags, ','), ''), array_remove(array(qty, den), 7), arrays_overlap(array(qty, den), array(7, 3))
array_distinct(split(tags, ',')), array_distinct(array(qty, NULL, den, qty)), array_union(array(qty, den), array(7, NULL)), array_intersect(split(tags, ','), array('b', 'a')), array_except(split(tags, ','), array('a')), array_compact(array(qty, den)), array_append(array(qty), den), array_prepend(split(tags, ','), grp)
sort_array(array(qty, den, 1)), sort_array(array(qty, den, 1), false), array_sort(array(qty, den, 1)), array_max(array(qty, den)), array_min(split(tags, ',')), reverse(split(tags, ',')), slice(split(tags, ','), 2, 2), slice(split(tags, ','), -2, 5), flatten(array(split(tags, ','), array(grp))), concat(array(qty), array(amt)), array_repeat(grp, den)
array_join(split(tags, ','), '+'), array_join(array(txt, grp), '/', '?'), array_join(array(txt, grp), '/'), array_join(array(qty, den), ',')
transform(split(tags, ','), x -> upper(trim(x))), transform(array(qty, den), (x, i) -> x * i + id), filter(split(tags, ','), x -> x <> ''), filter(array(qty, den), (x, i) -> i > 0), exists(array(qty, den), x -> x > 5), forall(array(qty, den), x -> x > 0), transform(array(1, 2), x -> transform(array(10), y -> x + y + den))
aggregate(array(den, 1, 2), 0, (total, x) -> total + x), aggregate(split(tags, ','), '', (s, x) -> concat(x, s), s -> length(s)), aggregate(filter(array(den), x -> x > 3), 0L, (a, x) -> a + x)
struct(qty, txt), struct(qty + 1, txt AS t), named_struct('a', qty, 'b', struct(dt)), named_struct('a', qty).a, struct(qty, txt).TXT, (qty, den), array(struct(qty, txt)).txt, struct(qty)['qty']
map('a', qty, 'b', den), map('a', 1, 'B', 2)[grp], element_at(map(1, 'x', 2, 'y'), den), map_keys(map('a', qty)), map_values(map('a', qty)), map_contains_key(map('A', 1), grp), map_entries(map(id, txt)), map_from_arrays(array('x'), array(txt)), map_concat(map(1, 2), map(3, den)), map_from_entries(array(struct(id, txt))), map('a', qty).a
SELECT id, str_to_map(tags, ',', '=') AS m, str_to_map('a:1,b:2')['b'] AS b FROM <SOURCE> WHERE id IN (1, 3, 4, 11)
map(grp, 1)
SELECT id, s.*, s.q AS again FROM (SELECT id, named_struct('q', qty, 't', txt) AS s FROM <SOURCE>)
SELECT id, explode(split(tags, ',')) FROM <SOURCE>
SELECT explode_outer(split(tags, ',')) AS tag, id FROM <SOURCE> ORDER BY id, tag LIMIT 9
SELECT id, posexplode(split(tags, ',')) AS (p, tag), grp FROM <SOURCE>
SELECT id, posexplode_outer(split(tags, ',')) FROM <SOURCE>
SELECT id, explode(map('q', qty, 'd', den)) FROM <SOURCE> WHERE id < 5
SELECT DISTINCT explode(split(tags, ',')) AS tag FROM <SOURCE>
SELECT id, inline(array(struct(qty AS a, txt AS b), struct(den AS a, grp AS b))) FROM <SOURCE> WHERE id < 5
SELECT id, stack(2, 'qty', qty, 'den', den) AS (name, n) FROM <SOURCE> WHERE id < 5
SELECT stack(2, 1, 'a', 2)
SELECT s.id, t.tag, n FROM <SOURCE> s LATERAL VIEW OUTER explode(split(tags, ',')) t AS tag LATERAL VIEW explode(array(1, 2)) u AS n WHERE id BETWEEN 3 AND 5
SELECT tag, count(*) AS n FROM <SOURCE> LATERAL VIEW explode(split(tags, ',')) t AS tag GROUP BY tag
SELECT * FROM (SELECT id, tags FROM <SOURCE> WHERE id < 3) LATERAL VIEW explode(split(tags, ',')) t
SELECT grp, explode(collect_set(flag)) AS f FROM <SOURCE> GROUP BY grp
SELECT * FROM range(3)
SELECT n FROM range(2, 10, 3) AS r(n)
SELECT * FROM explode(array(1, 2)) AS t(x)
SELECT id, t.tag FROM <SOURCE>, LATERAL explode(split(tags, ',')) AS t(tag)
SELECT id, explode(split(tags, ',')) AS tag FROM <SOURCE> GROUP BY grp
reduce(array(den, 2), 1, (a, x) -> a * x)
SELECT id, inline_outer(filter(array(struct(qty, den)), s -> s.qty > 5)) FROM <SOURCE>
arrays_zip(split(tags, ','), array(qty)), zip_with(array(qty, den), array(1), (a, b) -> a + b), map_filter(map('q', qty, 'd', den), (k, v) -> v > 3), transform_values(map('q', qty), (k, v) -> v * 1.5), transform_keys(map('q', qty), (k, v) -> upper(k))
CAST(struct(qty, num_s) AS STRUCT<a: STRING, b: INT>), CAST(map('k', qty) AS MAP<STRING, BIGINT>), CAST(NULL AS STRUCT<a: ARRAY<INT>>), CAST(struct(qty) AS STRUCT<renamed: INT>)
SELECT grp, transform(collect_list(den), x -> x + 1) AS v, filter(sort_array(collect_set(txt)), x -> x > grp) AS w FROM <SOURCE> GROUP BY grp
SELECT id, e.q, e.parts[0] AS p FROM (SELECT id, explode(array(named_struct('q', qty, 'parts', split(tags, ',')), NULL)) AS e FROM <SOURCE>)
SELECT DISTINCT struct(grp, flag) AS s, array(flag) AS a FROM <SOURCE>
IF(flag, array(qty), NULL), coalesce(split(tags, ','), array()), CASE WHEN flag THEN struct(qty) END, nvl(IF(flag, map(1, txt), NULL), map())
