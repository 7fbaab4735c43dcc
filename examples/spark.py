"""Tag a DataFrame column on executors that have nothing installed.

python -m purecrf bundle -o purecrf.pyz
python examples/spark.py purecrf.pyz examples/input.txt [MASTER]
"""

import json
import shutil
import sys
import tempfile

from pyspark.sql import SparkSession
from pyspark.sql.functions import udf


def tag_column(frame, column):
    """The frame with one more column, `tokens`: each token's text, offsets and label."""
    taggers = []  # travels empty, and is filled once in each task

    def tag(text):
        import purecrf

        if not taggers:
            taggers.append(purecrf.Tagger(purecrf.load()))  # the bundle's own model
        return None if text is None else list(map(tuple, taggers[0].tag_text(text)))

    schema = "array<struct<text: string, start: int, end: int, label: string>>"
    # useArrow=False: Arrow would need pandas and pyarrow on the executors.
    return frame.withColumn("tokens", udf(tag, schema, useArrow=False)(column))


if __name__ == "__main__":
    bundle, path, master = [*sys.argv[1:], "local[2]"][:3]
    builder = SparkSession.builder.master(master).config("spark.ui.enabled", "false")
    with tempfile.TemporaryDirectory() as scratch, builder.getOrCreate() as spark:
        # Spark puts a file on the executors' sys.path if its name ends in .zip, but not .pyz.
        spark.sparkContext.addPyFile(shutil.copy(bundle, f"{scratch}/purecrf.zip"))
        lines = spark.read.text(path).repartition(4)
        for row in tag_column(lines, "value").collect():
            print(json.dumps({"text": row.value, "labels": [token.label for token in row.tokens]}))
