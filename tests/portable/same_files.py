"""same_files.py PROGRAM OTHER SCENARIOS...

Gives two builds of scanlab the same steps, one at a time. Each answer must be the same, and so must every
byte of every HFile, which is read as soon as its step has ended, before a compaction can remove it."""

import gzip
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

CODECS = ["LZO", "GZ", "NONE", "SNAPPY", "LZ4", "BZIP2", "ZSTD"]  # by their number in a trailer
TRAILER_SIZE = 4096
SALT_SIZE = 16  # a snapshot names its files by a salt, which differs from run to run, and a number


class Replay:
    def __init__(self, program, directory):
        self.directory = Path(directory)
        self.seen = set()
        self.process = subprocess.Popen(
            [program, "replay", "-"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "TMPDIR": directory},
        )

    def send(self, step):
        self.process.stdin.write(step)
        self.process.stdin.flush()

    def outcome(self):
        """The answer, and the HFiles that are new, by their path within the server's directory."""
        answer = self.process.stdout.readline()
        assert answer, "the program ended"
        new = {}
        for folder, _, names in os.walk(self.directory):
            for path in {f"{folder}/{name}" for name in names if name != "manifest"} - self.seen:
                self.seen.add(path)
                contents = Path(path).read_bytes()
                if contents[-TRAILER_SIZE:].startswith(b'TRABLK"$'):
                    *folders, name = Path(path).relative_to(self.directory).parts[2:]
                    new[(*folders, name[SALT_SIZE:] if folders[0] == "archive" else name)] = contents
        return answer, new


def codec_of(hfile):
    """The last field of the trailer's message, whose length comes first and takes one byte."""
    trailer = hfile[-TRAILER_SIZE:]
    tag, codec = trailer[8 + trailer[8] - 1 : 8 + trailer[8] + 1]
    assert tag == 12 << 3
    return CODECS[codec]


def main(program, other, *scenarios):
    steps, differences, files = 0, 0, Counter()
    with tempfile.TemporaryDirectory() as here, tempfile.TemporaryDirectory() as there:
        both = Replay(program, here), Replay(other, there)
        for path in scenarios:
            with (gzip.open if path.endswith(".gz") else open)(path, "rb") as lines:
                for number, step in enumerate(lines, 1):
                    if not step.startswith(b"{"):
                        continue
                    for replay in both:
                        replay.send(step)
                    (answer, written), (other_answer, other_written) = (replay.outcome() for replay in both)
                    steps += 1
                    files.update(map(codec_of, written.values()))
                    if answer != other_answer or written != other_written:
                        differences += 1
                        what = "HFiles" if answer == other_answer else "answers"
                        print(f"{path}:{number}: the {what} differ")
        for replay in both:
            replay.process.communicate()
    print(f"{steps} steps wrote {files.total()} HFiles {dict(files)}; {differences} steps differ")
    return differences > 0 or not files


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
