-- Window functions.
row_number() OVER (ORDER BY qty, id), row_number() OVER (ORDER BY qty DESC, id), row_number() OVER (PARTITION BY grp ORDER BY ts DESC NULLS FIRST, id), rank() OVER (ORDER BY grp), dense_rank() OVER (PARTITION BY flag ORDER BY grp DESC)
percent_rank() OVER (ORDER BY qty), cume_dist() OVER (PARTITION BY grp ORDER BY den), ntile(4) OVER (ORDER BY id), ntile(3) OVER (PARTITION BY grp ORDER BY id DESC), rank() OVER (ORDER BY sqrt(dbl)), rank() OVER (ORDER BY txt), rank() OVER (ORDER BY struct(grp, qty) DESC)
lag(qty) OVER (ORDER BY id), lead(txt, 2) OVER (ORDER BY id), lag(amt, 1, 0) OVER (ORDER BY id), lead(dt, 1, '9999-12-31') OVER (PARTITION BY grp ORDER BY id), lag(qty, -1) OVER (ORDER BY id), lag(qty, 0) OVER (ORDER BY id), lag(qty) IGNORE NULLS OVER (ORDER BY id), lead(qty, 3, den) OVER (ORDER BY id), qty - lag(qty) OVER (ORDER BY id)
first_value(qty) OVER (PARTITION BY grp ORDER BY id), last_value(qty) OVER (PARTITION BY grp ORDER BY id), last_value(qty) OVER (PARTITION BY grp ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING), first(qty, true) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING), last_value(flag) IGNORE NULLS OVER (ORDER BY id), nth_value(txt, 2) OVER (PARTITION BY grp ORDER BY id), nth_value(qty, 4) IGNORE NULLS OVER (ORDER BY id)
sum(qty) OVER (), sum(amt) OVER (PARTITION BY grp), count(*) OVER (PARTITION BY grp, flag), avg(amt) OVER (PARTITION BY grp), avg(`unit price`) OVER (ORDER BY id), max(txt) OVER (PARTITION BY flag), min(dt) OVER (ORDER BY id), sum(den) OVER (ORDER BY grp), amt / sum(amt) OVER (PARTITION BY grp), sum(big) OVER (ORDER BY id)
sum(den) OVER (ORDER BY id ROWS 2 PRECEDING), avg(den) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING), count(qty) OVER (ORDER BY id ROWS BETWEEN 3 PRECEDING AND 1 PRECEDING), max(qty) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING), sum(den) OVER (ORDER BY id ROWS CURRENT ROW)
count(*) OVER (ORDER BY den RANGE BETWEEN 2 PRECEDING AND CURRENT ROW), sum(id) OVER (ORDER BY den DESC RANGE BETWEEN 1 PRECEDING AND 3 FOLLOWING), count(*) OVER (ORDER BY dt RANGE BETWEEN 30 PRECEDING AND CURRENT ROW), count(*) OVER (ORDER BY dt RANGE BETWEEN INTERVAL 30 DAYS PRECEDING AND CURRENT ROW), count(*) OVER (ORDER BY ts RANGE BETWEEN INTERVAL 1 MONTH PRECEDING AND CURRENT ROW), count(*) OVER (ORDER BY ts RANGE BETWEEN CURRENT ROW AND INTERVAL 20 HOURS FOLLOWING), count(*) OVER (ORDER BY amt RANGE 1.5 PRECEDING), count(*) OVER (ORDER BY dbl RANGE 1 PRECEDING)
sum(dbl) OVER (ORDER BY id), avg(dbl) OVER (PARTITION BY grp), sum(dbl) OVER (ORDER BY id ROWS 2 PRECEDING)
collect_list(den) OVER (PARTITION BY grp ORDER BY id), size(collect_set(flag) OVER (PARTITION BY grp)), count_if(flag) OVER (ORDER BY id), bool_or(flag) OVER (PARTITION BY grp), max_by(txt, id) OVER (PARTITION BY grp), median(den) OVER (PARTITION BY grp), max(struct(dt, id)) OVER (PARTITION BY grp)
~stddev(den) OVER (PARTITION BY grp), var_pop(dbl) OVER (ORDER BY id)
SELECT id, sum(den) OVER w AS s, rank() OVER w AS r, count(*) OVER (all_rows) AS n FROM <SOURCE> WINDOW w AS (PARTITION BY grp ORDER BY id), all_rows AS ()
SELECT grp, sum(den) AS s, sum(sum(den)) OVER () AS total, rank() OVER (ORDER BY count(*) DESC, grp) AS r FROM <SOURCE> GROUP BY grp
SELECT grp, count(*) AS n, sum(count(*)) OVER () AS total FROM <SOURCE> GROUP BY grp HAVING count(*) > 2
SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY grp ORDER BY amt DESC) AS rn FROM <SOURCE>) WHERE rn <= 2
SELECT DISTINCT grp, max(qty) OVER (PARTITION BY grp) AS top FROM <SOURCE>
SELECT id, sum(changed) OVER (ORDER BY id) AS run FROM (SELECT id, IF(grp <=> lag(grp) OVER (ORDER BY id), 0, 1) AS changed FROM <SOURCE>)
row_number() OVER (ORDER BY 1), row_number() OVER (ORDER BY (SELECT NULL))
row_number() OVER (PARTITION BY grp ORDER BY flag DESC)
first(id) OVER (PARTITION BY grp), collect_list(id) OVER (PARTITION BY grp)
lag(id) OVER (ORDER BY grp)
SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY grp ORDER BY _SrcDt_EffectiveDateEnd DESC) AS rn FROM <SOURCE>) WHERE rn = 1
row_number() OVER (PARTITION BY grp)
SELECT id FROM <SOURCE> WHERE row_number() OVER (ORDER BY id) = 1
