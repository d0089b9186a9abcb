"""seed.py FOLDER: writes the logs of a few training runs, with TensorBoard's own writer."""
import struct
import sys
import zlib

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.graph_pb2 import GraphDef
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.event_file_writer import EventFileWriter

# Folder, run, steps, how well it learns, data set.
RUNS = [
    ("current", "baseline", 20, 0.71, "receipts-2023"),
    ("current", "dropout", 26, 0.83, "receipts-2024"),
    ("current", "finetune-replay", 14, 0.77, "invoices-sample"),
    ("current", "wide", 32, 0.92, "receipts-and-invoices"),
    ("archive", "finetune-final", 18, 0.88, "invoices-2024"),
    ("archive", "pretrain-final", 22, 0.64, "scans-2022"),
]
LAYERS = [("pixels", "Placeholder"), ("edges", "Conv2D"), ("shrink", "MaxPool"), ("scores", "MatMul")]


def png(shade):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    head = chunk(b"IHDR", struct.pack(">IIBBBBB", 16, 16, 8, 0, 0, 0, 0))
    rows = (b"\0" + bytes([shade]) * 16) * 16
    return b"\x89PNG\r\n\x1a\n" + head + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def text(tag, words):
    value = Summary.Value(tag=tag)
    value.metadata.plugin_data.plugin_name = "text"
    value.tensor.dtype = 7  # A string.
    value.tensor.string_val.append(words.encode())
    return value


for number, (folder, run, steps, skill, dataset) in enumerate(RUNS):
    writer = EventFileWriter("/".join([sys.argv[1], folder, run]))
    began = 1700000000 + number * 86400

    def write(step, *values):
        writer.add_event(Event(wall_time=began + step * 60, step=step, summary=Summary(value=values)))

    graph = GraphDef()
    for index, (name, op) in enumerate(LAYERS):
        if (run, name) == ("wide", "edges"):
            op = "DepthwiseConv2dNative"
        graph.node.add(name=name, op=op, input=[LAYERS[index - 1][0]] if index else [])
    writer.add_event(Event(wall_time=began, graph_def=graph.SerializeToString()))
    write(0, text("dataset", dataset), text("optimizer", "adam" if number % 2 else "momentum"))
    for step in range(1, steps + 1):
        learnt = skill * step / (step + 2)
        figures = {"accuracy": learnt, "loss": 2 - 2 * learnt, "recall": learnt * 0.9}
        write(step, *[Summary.Value(tag=tag, simple_value=round(value, 3)) for tag, value in figures.items()])
    for tag, value in [("test_error", 1 - skill), ("test_precision", skill - 0.035)]:
        write(steps, Summary.Value(tag=tag, simple_value=round(value, 3)))
    for tag, every in [("mistakes", 5), ("samples", 3)]:
        for step in range(every, steps + 1, every):
            image = Summary.Image(height=16, width=16, colorspace=1, encoded_image_string=png(step * 7))
            write(step, Summary.Value(tag=tag, image=image))
    writer.close()
