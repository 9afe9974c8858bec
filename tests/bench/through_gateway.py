"""Runs the client through the gateway. Prints its sum, and the CPU microseconds of the gateway alone."""

import os
import subprocess
import sys


def main(gateway: str, client: str) -> None:
    command = [gateway, "0", os.environ["BENCH_URL"]]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as relay:
        assert relay.stderr
        try:
            address = relay.stderr.readline().split()[-1]
            url = f"clickhouse://{address}?compression={os.environ['BENCH_COMPRESSION']}"
            total = subprocess.check_output([client], env=os.environ | {"BENCH_URL": url}, text=True).split()[
                0
            ]
        finally:
            relay.terminate()
        usage = os.wait4(relay.pid, 0)[2]
    print(total, round((usage.ru_utime + usage.ru_stime) * 1e6))


if __name__ == "__main__":
    main(*sys.argv[1:])
