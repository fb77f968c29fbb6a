- pk: clusters
  sk: east
  format: 1
  spec: '{"name":"east","mode":"schedule","kubeconfigSecret":"lull/clusters/east","namespaces":["team"]}'
- pk: clusters
  sk: east/team//
  format: 1
  pause: '{"by":"ada","reason":"freeze","since":"2026-06-01T12:00:00Z"}'
- pk: interests/stamp/east/Job.batch?lull.dev/stack-uid
  sk: ?team/tier=web east/team/Stack/shop
  format: 1
  reader: east/team/Stack/shop
  seen: 'null'
  specOnly: false
  subject: east|Job.batch?lull.dev/stack-uid|team||tier=web
- pk: interests/stamp/east/Job.batch?lull.dev/stack-uid
  sk: '@team/a|b%c east/team/Stack/shop'
  format: 1
  reader: east/team/Stack/shop
  seen: '{"team/a|b%c":"7"}'
  specOnly: true
  subject: east|Job.batch?lull.dev/stack-uid|team|a%7Cb%25c|
- pk: journals/stamp/east/team/Stack/shop
  sk: uid-1/db
  data: '{"version":1}'
  format: 1
- pk: records/stamp/east
  sk: /Provider/marked
  due: 1780315200000000
  marks: 1
  queue: records/stamp/east
  why |request|||: ''
- pk: records/stamp/east
  sk: team/Stack/leased
  fence: 1
  format: 1
  leaseUntil: 1780315260000000
  marks: 0
  owner: uid-1
  state: '{"format":1}'
  token: token-1
  unsettled: 1
- pk: records/stamp/east
  sk: team/Stack/shop
  attempts: 2
  attention: stamp
  due: 1780315201000000
  fence: 1
  format: 1
  interests: '{"east|Job.batch?lull.dev/stack-uid|team|a%7Cb%25c|":"digest"}'
  lastError: it failed
  marks: 1
  owner: uid-1
  prompt: true
  queue: records/stamp/east
  released: token-1
  standing: '{"phase":"waiting","reason":"Approval","message":"1 to add","plan":"plan-1","since":"2026-06-01T12:00:00Z","lastSuccess":"2026-06-01T11:00:00Z","episode":{"topic":"waiting/plan-1","since":"2026-06-01T12:00:00Z"},"alarms":{"sample":"2026-06-01T12:00:00Z"},"untold":[{"phase":"failing","id":"id-1","since":"2026-06-01T12:00:00Z"}]}'
  state: '{"format":1}'
  why east|Job.batch?lull.dev/stack-uid|team|a%7Cb%25c|: a note
