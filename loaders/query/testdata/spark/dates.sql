-- Dates, timestamps and intervals.
year(dt), quarter(ts), month(dt), dayofmonth(dt), dayofyear(dt), dayofweek(ts), weekday(dt), weekofyear(dt), hour(ts), minute(ts), second(ts), dayname(dt), monthname(dt), minute(ts_s)
extract(YEAR FROM dt), extract(MONTH FROM ts), extract(DAY FROM dt), extract(DOW FROM dt), extract(DOW_ISO FROM dt), extract(DOY FROM dt), extract(WEEK FROM dt), extract(YEAROFWEEK FROM dt), extract(QUARTER FROM dt), extract(HOUR FROM ts), extract(MINUTE FROM ts), extract(SECOND FROM dt), date_part('year', dt), datepart('SECONDS', ts), date_part('d', date_s)
date_add(dt, den), date_sub(dt, -3), dateadd(dt, 1), date_add(ts, 1), date_add(date_s, 1), date_add(dt, '2'), dt + 1, dt - den, 1 + dt, date_add('2024-02-28', 2)
date_add(dt, big)
datediff(dt, '2024-01-01'), datediff(ts, dt), date_diff(dt, ts), datediff(DAY, dt, ts), datediff(MONTH, dt, DATE '2024-03-30'), dateadd(MONTH, 1, dt), date_add(HOUR, den, ts)
add_months(dt, den), add_months(dt, -12), add_months(ts, 13), add_months(date_s, 1), last_day(ts), last_day(date_s), next_day(dt, 'Mon'), next_day(dt, 'su'), next_day(ts, 'FRIDAY'), next_day(dt, 'x')
months_between(dt, '2024-02-29'), months_between(ts, dt), months_between(ts, TIMESTAMP '2020-03-15 12:00:00', false), floor(months_between(DATE '2025-01-01', dt) / 12)
trunc(dt, 'year'), trunc(dt, 'YY'), trunc(dt, 'quarter'), trunc(ts, 'MON'), trunc(dt, 'week'), trunc(dt, 'day'), trunc(date_s, 'MM')
date_trunc('YEAR', ts), date_trunc('quarter', ts), date_trunc('mm', ts), date_trunc('WEEK', ts), date_trunc('day', ts), date_trunc('DD', dt), date_trunc('hour', ts), date_trunc('minute', ts), date_trunc('second', ts), date_trunc('millisecond', ts), date_trunc('junk', ts), date_trunc('day', ts_s)
dt + INTERVAL 1 YEAR, dt - INTERVAL 13 MONTHS, dt + INTERVAL '1-2' YEAR TO MONTH, dt + INTERVAL 1 WEEK, dt + INTERVAL 24 HOURS, dt - INTERVAL 1 SECOND, INTERVAL 1 DAY + dt, dt + INTERVAL '1 day', dt + INTERVAL 1 DAY 1 HOUR, dt + INTERVAL 1 MONTH - INTERVAL 1 DAY
ts + INTERVAL 1 MONTH, ts - INTERVAL 90 MINUTES, ts + INTERVAL '1 12:30' DAY TO MINUTE, ts + INTERVAL 1.5 SECONDS, ts + INTERVAL 5 MILLISECONDS, ts + den * INTERVAL 1 HOUR, dt + INTERVAL 1 DAY * den, dt + INTERVAL 1 MONTH * den, ts + INTERVAL 1 HOUR / 7, ts_s + INTERVAL 1 DAY, ts + INTERVAL 1 DAY * 0.5
ts + INTERVAL 1 MONTH 2 DAYS
ts + INTERVAL '1 month 2 days', dt - INTERVAL '1 year 1 day'
dt + make_interval(0, 1, 0, den), ts - make_interval(1, 0, 1, 0, den, 30, 1.5)
dt - DATE '2024-01-01', ts - dt, ts - TIMESTAMP '2024-01-01 00:00:00', CAST(dt - DATE '2024-01-01' AS INT), CAST(ts - dt AS BIGINT), ts - dt > INTERVAL 8 HOURS, abs(dt - ts), extract(DAY FROM ts - TIMESTAMP '2024-01-01'), extract(HOUR FROM ts - dt), extract(SECOND FROM ts - dt), '2024-06-01' - dt
ts - '2024-01-01'
ts + make_dt_interval(den, 1, 2, 3.5), dt + make_ym_interval(1, den), dt + make_dt_interval(1)
ts + 1
timestampadd(HOUR, den, ts), timestampadd(MONTH, -1, ts), timestampadd(QUARTER, 1, dt), timestampadd(WEEK, 1, ts), timestampadd(MILLISECOND, 5, ts), timestampdiff(SECOND, dt, ts), timestampdiff(HOUR, ts, TIMESTAMP '2024-01-31 13:45:11'), timestampdiff(MONTH, ts, TIMESTAMP '2024-03-31 10:00:00'), timestampdiff(YEAR, dt, DATE '2025-01-31'), timestampdiff(WEEK, ts, DATE '2020-01-01')
make_date(2024, den, 30), make_date(year(dt), month(dt), 1), make_timestamp(2024, 2, 29, den, 30, 15.25), make_timestamp(2024, 12, 31, 23, 59, 60), make_timestamp(2024, 7, 1, 12, 0, 0, 'Europe/Paris')
unix_timestamp(ts), unix_timestamp(dt), unix_timestamp(ts_s), unix_timestamp(us_date_s, 'MM/dd/yyyy'), to_unix_timestamp(date_s, 'yyyy-MM-dd'), unix_seconds(ts), unix_millis(ts), unix_micros(ts), unix_date(dt), date_from_unix_date(den)
from_unixtime(qty), from_unixtime(qty, 'yyyyMMdd'), from_unixtime(dbl), from_unixtime(num_s), from_unixtime(unix_timestamp(ts), 'HH:mm'), timestamp_seconds(qty), timestamp_seconds(dbl), timestamp_millis(qty), timestamp_micros(qty), from_unixtime(qty / 1000), to_timestamp(qty)
from_utc_timestamp(ts, 'Asia/Kolkata'), from_utc_timestamp(ts, 'PST'), from_utc_timestamp(ts, '+02:00'), from_utc_timestamp(dt, 'GMT-3'), from_utc_timestamp(ts_s, 'EST'), to_utc_timestamp(ts, 'Europe/London'), to_utc_timestamp('2024-03-10 02:30:00', 'America/New_York'), to_utc_timestamp('2024-11-03 01:30:00', 'America/New_York'), from_utc_timestamp(ts, 'CET'), convert_timezone('UTC', 'Asia/Tokyo', ts), current_timezone()
from_utc_timestamp(ts, 'Mars/Olympus')
date_format(ts, 'yyyyMMdd'), date_format(dt, 'yyyy-MM'), date_format(ts, 'dd/MM/yy H:m:s'), date_format(ts, 'MMM d, yyyy h:mm a'), date_format(dt, 'EEEE'), date_format(ts, 'D DDD Q QQQ QQQQ'), date_format(ts, 'k K S SSSSSS SSSSSSSSS'), date_format(ts, "yyyy-MM-dd'T'HH:mm:ssXXX Z z VV x"), date_format(ts, "h 'o''clock' '' G LLL y"), date_format(ts_s, 'HH'), date_format(date_s, 'E'), to_char(dt, 'yyyy/MM'), date_format(ts, 'yyyy[-MM]')
date_format(dt, 'YYYY-ww')
date_format(dt, 'u')
date_format(dt, 'yyyy-mm-DD')
to_date(ts), to_date(ts_s), to_date(date_s, 'yyyy-MM-dd'), to_date(date_s, 'yyyyMMdd'), to_date(date_s, 'yyyy-M-d'), to_date(date_s, 'yyyy-MM'), to_date(us_date_s, 'dd/MM/yyyy'), to_date(big, 'yyyyMMdd'), to_date(dt, 'MM/dd'), to_date(us_date_s, 'MM/dd/yy'), to_date(qty), to_date(NULL)
to_timestamp(date_s), to_timestamp(dt), to_timestamp(ts_s, 'yyyy-MM-dd HH:mm:ss'), to_timestamp(ts_s, 'yyyy-MM-dd HH:mm:ss.SSS'), to_timestamp(ts_s, "yyyy-MM-dd'T'HH:mm:ssXXX"), to_timestamp(ts_s, "yyyy-MM-dd'T'HH:mm:ss'Z'"), to_timestamp(ts_s, 'yyyy-MM-dd[ HH:mm[:ss[.SSSSSS]]]'), to_timestamp(ts_s, 'yyyy-MM-dd hh:mm:ss'), try_to_timestamp(ts_s), try_to_timestamp(us_date_s, 'M/d/yyyy')
SELECT s, p, to_timestamp(s, p) AS t FROM VALUES ('31-JAN-2024', 'dd-MMM-yyyy'), ('31-January-2024', 'dd-MMM-yyyy'), ('May 5, 2024', 'MMMM d, yyyy'), ('1/2/99', 'M/d/yy'), ('01:05 pm', 'hh:mm a'), ('12:05 AM', 'hh:mm a'), ('13:05 PM', 'hh:mm a'), ('13:05 AM', 'HH:mm a'), ('20240131134510', 'yyyyMMddHHmmss'), ('20240131134510123', 'yyyyMMddHHmmssSSS'), ('2024060', 'yyyyDDD'), ('2023366', 'yyyyDDD'), ('2024-01-31 ', 'yyyy-MM-dd'), (' 2024-01-31', 'yyyy-MM-dd'), ('10:20:30.5', 'HH:mm:ss.SSS'), ('10:20:30.1234', 'HH:mm:ss.SSS'), ('24:00', 'HH:mm'), ('24:00', 'kk:mm'), ('2024-01-31 10:00 +0530', 'yyyy-MM-dd HH:mm Z'), ('2024-01-31 10:00 -08', 'yyyy-MM-dd HH:mm X'), ('2024-01-31 10:00 UTC', 'yyyy-MM-dd HH:mm z'), ('2024-07-31 10:00 Europe/Paris', 'yyyy-MM-dd HH:mm VV'), ('02-29', 'MM-dd'), ('2024', 'y'), ('1122024', 'dMMyyyy'), ('012024', 'MMyyyy'), ('01022024', 'ddMMyyyy'), ('2024-01-31t10', "yyyy-MM-dd'T'HH"), ('0000-01-01x', 'yyyy-MM-dd'), ('2024131', 'yyyyMd'), ('10:20:30.123456789', 'HH:mm:ss.SSSSSSSSS'), ('12024-01-01', 'yyyy-MM-dd'), ('2024-001-5', 'yyyy-M-d') t(s, p)
to_date(txt, 'EEE')
SELECT explode(sequence(DATE '2024-01-31', DATE '2024-05-31', INTERVAL 1 MONTH)) AS d
sequence(dt, dt + 2), sequence(dt, dt + 14, INTERVAL 1 WEEK), sequence(ts, ts + INTERVAL 2 HOURS, INTERVAL 1 HOUR), sequence(1, den), sequence(0, 10, 5), sequence(big, big)
to_timestamp_ltz(ts_s), try_to_date(date_s), try_to_date(us_date_s, 'MM/dd/yyyy'), current_date() = curdate(), localtimestamp() > ts - INTERVAL 50 YEARS
