"""Ask Spark for the answers that the tests hold the translator to.

Run it with a Python that has pyspark. It asks only about queries that have no
answer yet, and drops the answers of queries that are gone.
"""

import datetime
import decimal
import json
import os
import re
import time
from pathlib import Path

from pyspark.sql import SparkSession

HERE = Path(__file__).resolve().parent


def statement(line):
    """The query that a line stands for; see readQueries in the Go test."""
    if not re.match(r"(?i)\(?(SELECT|WITH|FROM|VALUES) ", line):
        line = f"SELECT id, {line} FROM <SOURCE>"
    return line.replace("<SOURCE>", "source")


def plain(value):
    """A value as JSON, in the form that the Go test gives to Arrow's."""
    if isinstance(value, dict):
        return sorted(([plain(k), plain(v)] for k, v in value.items()), key=lambda entry: str(entry[0]))
    if isinstance(value, (list, tuple)):
        return [plain(v) for v in value]
    if isinstance(value, (bytes, bytearray)):
        return value.hex()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "microseconds")
    if isinstance(value, datetime.timedelta):
        return value // datetime.timedelta(microseconds=1)
    if isinstance(value, decimal.Decimal):
        return f"{value:f}"
    if isinstance(value, datetime.date) or isinstance(value, float) and value - value != 0:
        return str(value)
    return value


def answer(spark, line):
    try:
        frame = spark.sql(statement(line))
        rows = [plain(row) for row in frame.collect()]
    except Exception as error:  # whatever Spark refuses, we must refuse too
        return {"query": line, "error": str(error).strip().splitlines()[0][:120]}
    return {"query": line, "names": frame.columns, "types": [t for _, t in frame.dtypes], "rows": rows}


def main():
    os.environ.update(TZ="UTC", SPARK_LOCAL_IP="127.0.0.1")
    time.tzset()
    builder = SparkSession.builder.master("local[1]")
    for name, value in {
        "spark.sql.ansi.enabled": "false",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.codegen.wholeStage": "false",
        "spark.sql.codegen.factoryMode": "NO_CODEGEN",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    }.items():
        builder = builder.config(name, value)
    spark = builder.getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    # A relation inside the driver spares most queries a job.
    stored = spark.read.parquet(str(HERE / "source.parquet"))._jdf
    spark._jsparkSession.createDataFrame(stored.collectAsList(), stored.schema()).createOrReplaceTempView("source")
    for queries in sorted(HERE.glob("*.sql")):
        answers = queries.with_suffix(".jsonl")
        known = {json.loads(line)["query"]: line for line in answers.open(encoding="utf-8")} if answers.exists() else {}
        lines = [line.lstrip("!~ ") for line in queries.read_text(encoding="utf-8").splitlines() if line and not line.startswith("--")]
        answers.write_text(
            "".join(known.get(line) or json.dumps(answer(spark, line), ensure_ascii=False, separators=(",", ":")) + "\n" for line in lines),
            encoding="utf-8",
        )


if __name__ == "__main__":
    main()
