-- Aggregates and GROUP BY.
SELECT count(*) a, count(1) b, count(qty) c, count(DISTINCT grp) d, count(qty, txt) e, count(DISTINCT qty, den) f, count_if(flag) g, count(NULL) h, count(DISTINCT -dbl) i, count(ALL txt) j FROM <SOURCE>
SELECT grp, sum(qty) a, sum(big) b, sum(dbl) c, sum(flt) d, sum(amt) e, sum(DISTINCT qty) f, sum(num_s) g, sum(qty * amt) h, sum(CAST(amt AS DECIMAL(38,10))) i, try_sum(big) j, sum(NULL) k FROM <SOURCE> GROUP BY grp
SELECT grp, avg(qty) a, avg(big) b, avg(dbl) c, avg(flt) d, avg(amt) e, avg(`unit price`) f, avg(DISTINCT den) g, mean(num_s) h, avg(CAST(amt AS DECIMAL(38,10))) i, round(avg(amt), 2) j, sum(amt) / count(*) k, avg(CAST(amt AS DECIMAL(30,4))) l FROM <SOURCE> GROUP BY grp
SELECT grp, min(qty) a, max(dbl) b, min(txt) c, max(txt) d, min(dt) e, max(ts) f, min(flag) g, max(amt) h, max(sqrt(dbl)) i, max(struct(dt, id)) j, min(struct(qty, id)).id k, max(split(tags, ',')) l FROM <SOURCE> GROUP BY grp
SELECT count(*) a, sum(qty) b, avg(amt) c, min(txt) d, collect_list(qty) e, count_if(flag) f, first(txt) g, bool_and(flag) h, stddev(dbl) i, median(qty) j, mode(qty) k, listagg(txt) l FROM <SOURCE> WHERE id < 0
SELECT grp, count(*) n FROM <SOURCE> WHERE id < 0 GROUP BY grp
SELECT grp, count(*) n FROM <SOURCE> WHERE id < 0 GROUP BY ROLLUP (grp)
SELECT grp, first(txt) a, last(qty) b, first(qty, true) c, last(qty) IGNORE NULLS d, first_value(den) e, any_value(id) f, max_by(txt, id) g, min_by(qty, ts) h, max_by(id, struct(dt, id)) i FROM <SOURCE> GROUP BY grp
SELECT grp, bool_and(flag) a, bool_or(flag) b, every(qty > 0) c, any(qty > 50) d, some(flag) e, bit_and(qty) f, bit_or(den) g, bit_xor(big) h FROM <SOURCE> GROUP BY grp
SELECT grp, collect_list(qty) a, sort_array(collect_set(qty)) b, size(collect_set(flag)) c, array_agg(txt) d, concat_ws(',', collect_list(txt)) e, array_join(array_sort(collect_set(txt)), '|') f, array_contains(collect_set(den), 3) g, sort_array(collect_list(struct(dt, id))).id h FROM <SOURCE> GROUP BY grp
!SELECT grp, collect_set(qty) AS v FROM <SOURCE> GROUP BY grp
!SELECT concat_ws(',', collect_set(grp)) AS v FROM <SOURCE>
SELECT grp, listagg(txt, ',') a, string_agg(txt, '; ') WITHIN GROUP (ORDER BY id DESC) b, listagg(DISTINCT bool_s) WITHIN GROUP (ORDER BY bool_s) c FROM <SOURCE> GROUP BY grp
~SELECT grp, stddev(qty) a, stddev_pop(amt) b, variance(dbl) c, var_pop(den) d, covar_samp(qty, den) e, covar_pop(qty, den) f, std(flt) g FROM <SOURCE> GROUP BY grp
~SELECT corr(qty, den) a, corr(dbl, amt) b, corr(id, 1) c FROM <SOURCE>
SELECT grp, median(qty) a, median(dbl) b, median(amt) c, percentile(dbl, 0.3) d, percentile(qty, array(0.25, 0.75)) e, percentile_cont(0.9) WITHIN GROUP (ORDER BY den) f, percentile_disc(0.5) WITHIN GROUP (ORDER BY qty) g, percentile_disc(0.3) WITHIN GROUP (ORDER BY qty DESC) h FROM <SOURCE> GROUP BY grp
SELECT grp, percentile_approx(qty, 0.5) a, approx_percentile(dbl, array(0.1, 0.5, 0.75, 1)) b, percentile_approx(amt, 0.5) c FROM <SOURCE> GROUP BY grp
SELECT mode(qty) a, mode(flag) b FROM <SOURCE>
!SELECT approx_count_distinct(qty) AS n FROM <SOURCE>
SELECT grp, sum(qty) FILTER (WHERE flag) a, count(*) FILTER (WHERE den > 2) b, sum(CASE WHEN flag THEN 1 ELSE 0 END) c, count(DISTINCT IF(flag, den, NULL)) d, avg(amt) FILTER (WHERE id > 3) e, sum(CAST(flag AS INT)) f FROM <SOURCE> GROUP BY grp
SELECT upper(grp) AS g, count(*) AS n FROM <SOURCE> GROUP BY upper(grp)
SELECT upper(grp) AS g, count(*) AS n FROM <SOURCE> GROUP BY g
SELECT upper(grp) AS grp, count(*) AS n FROM <SOURCE> GROUP BY grp
SELECT year(dt) AS y, flag, sum(amt) AS total FROM <SOURCE> GROUP BY 1, 2
SELECT year(dt) AS y, flag, 'k' AS k, sum(amt) AS total FROM <SOURCE> GROUP BY ALL
SELECT 'k' AS k, 5 AS five, count(*) AS n FROM <SOURCE> GROUP BY 1, five
SELECT year(dt) * 100 + month(dt) AS ym, concat(year(dt), '-', month(dt)) AS label, count(*) AS n FROM <SOURCE> GROUP BY year(dt), month(dt)
SELECT CASE WHEN qty > 5 THEN 'hi' ELSE 'lo' END AS band, amt * 2 + 1 AS x, max(id) AS m FROM <SOURCE> GROUP BY CASE WHEN qty > 5 THEN 'hi' ELSE 'lo' END, amt * 2
SELECT date_format(ts, 'yyyy-MM') AS m, CAST(amt AS INT) AS a, count(*) AS n FROM <SOURCE> s GROUP BY date_format(s.TS, 'yyyy-MM'), CAST(amt AS INT)
SELECT count(*) AS n FROM <SOURCE> GROUP BY split(tags, ',')
SELECT grp FROM <SOURCE> GROUP BY grp HAVING count(*) > 2 AND max(qty) IS NOT NULL
SELECT grp, sum(qty) AS total FROM <SOURCE> GROUP BY grp HAVING total > 5 AND grp <> 'a'
SELECT grp, sum(qty) AS qty FROM <SOURCE> GROUP BY grp HAVING qty > 5
SELECT grp, sum(den) AS den FROM <SOURCE> GROUP BY grp HAVING sum(den) > 5
SELECT lower(grp) AS grp, count(*) AS n FROM <SOURCE> GROUP BY grp HAVING grp = 'a'
SELECT count(*) AS n FROM <SOURCE> HAVING count(*) > 100
SELECT grp, sum(qty) AS s, s / count(*) AS mean FROM <SOURCE> GROUP BY grp
SELECT grp, count(*) AS n FROM <SOURCE> GROUP BY grp ORDER BY count(*) DESC, max(id) LIMIT 2
SELECT grp, flag, sum(den) AS s, grouping(grp) + 0 AS g, grouping_id() AS i FROM <SOURCE> GROUP BY ROLLUP (grp, flag)
SELECT grp, flag, count(grp) AS n, grouping_id(grp, flag) AS i FROM <SOURCE> GROUP BY grp, flag WITH CUBE
SELECT coalesce(grp, 'all') AS g, year(dt) AS y, count(*) AS n FROM <SOURCE> GROUP BY GROUPING SETS ((grp), (year(dt)), (grp, year(dt)), ())
SELECT upper(grp) AS g, flag, count(*) AS n FROM <SOURCE> GROUP BY flag, ROLLUP (g) HAVING n > 1
SELECT grp, sum(ts - dt) AS elapsed FROM <SOURCE> GROUP BY grp
SELECT grp, qty FROM <SOURCE> GROUP BY grp
SELECT id FROM <SOURCE> WHERE count(*) > 1
SELECT sum(count(*)) FROM <SOURCE>
SELECT sum(flag) FROM <SOURCE>
SELECT * FROM (SELECT grp, flag, den FROM <SOURCE>) PIVOT (sum(den) FOR grp IN ('A', 'B' AS bee, 'Z'))
SELECT * FROM (SELECT grp, year(dt) AS y, amt FROM <SOURCE>) PIVOT (count(*) AS n, max(amt) AS top FOR y IN (2023, 2024))
SELECT * FROM (SELECT id, qty, den, big FROM <SOURCE> WHERE id < 6) UNPIVOT (n FOR what IN (qty, den AS d, big))
SELECT * FROM (SELECT id, qty, den FROM <SOURCE> WHERE id < 6) UNPIVOT INCLUDE NULLS (n FOR what IN (qty, den))
~SELECT try_avg(amt) a, try_avg(qty) b, stddev_samp(den) c, var_samp(den) d FROM <SOURCE>
SELECT typeof(sum(qty)) AS t FROM <SOURCE>
SELECT grp, collect_list(id) AS ids, first(txt) AS t, last(id) AS l FROM (SELECT * FROM <SOURCE> ORDER BY id DESC) GROUP BY grp
SELECT count(DISTINCT(grp)) a, count(DISTINCT (grp, flag)) b, count(DISTINCT grp || txt) c, max(length(txt)) - min(length(txt)) d, sum(amt) - sum(`unit price`) e, sum(qty) / sum(den) f, sum(1) g, avg(1.5) h, count(DISTINCT *) i FROM <SOURCE>
SELECT sqrt(dbl) AS k, count(*) AS n FROM <SOURCE> GROUP BY 1
SELECT date_trunc('month', ts) AS m, CAST(sum(amt) AS DECIMAL(18,2)) AS total, datediff(max(dt), min(dt)) AS days, coalesce(sum(qty), 0) AS q FROM <SOURCE> GROUP BY date_trunc('month', ts) ORDER BY m
SELECT s.grp, count(*) AS n FROM <SOURCE> s GROUP BY grp ORDER BY s.grp DESC LIMIT 2
SELECT grp AS g, sum(den) FROM <SOURCE> GROUP BY grp ORDER BY sum(den) DESC, g LIMIT 2
SELECT `sum(den)` AS s FROM (SELECT sum(den) FROM <SOURCE>)
SELECT grp, sum(DISTINCT amt) a, avg(DISTINCT amt) b, min(DISTINCT txt) c, sum(CAST(qty AS TINYINT)) d FROM <SOURCE> GROUP BY grp
