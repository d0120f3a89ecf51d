# fixtures/workloads/incident.yaml at a quarter of its time, its rows and its cache.
duration: 15m
seed: 1
server:
  settings:
    hbase.bucketcache.ioengine: offheap
    hbase.bucketcache.size: 8192
  disks: {count: 12, seek: 8ms, bandwidth: 150MB/s, read_ahead: 4MB}
tables:
  - {name: profile, rows: 5000000, row_bytes: 1000}
  - {name: export, copies: 7, rows: 35000000, row_bytes: 1000}
traffic:
  - {name: app, get: profile, rate: 1000/s, keys: zipfian}
  - {name: hive, scan: export, from: 5m, rate: 100000/s, caching: 1000}
