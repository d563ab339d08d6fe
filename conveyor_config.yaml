# The settings of one Labelgate station. Any may be left out, and is then as shown unless it says so.
# They are read when the station starts. `labelgate doctor` checks them against the hardware.
# Paths are from the station's folder.

name: line-1                  # Stored with every record.
reading: fast                 # fast: only the taught regions, where that is sure. full: all text.
models: null                  # A folder with the OCR weights. null downloads them once.
threads: 0                    # Cores for reading. 0 takes them all.
readers: 0                    # Cartons read at once, at about 400 MB each. 0: one for 3 cores, up to 4.
backend: auto                 # onnxruntime, tensorrt or tensorrt-rtx. auto: the best that works.
precision: auto               # auto: INT8 on a CPU and FP16 on a GPU, where they agree. Or fp32.

camera:                       # docs/cameras.md
  driver: opencv              # opencv (USB, RTSP, GStreamer), basler, genicam, folder or video.
  source: null                # A device, address, serial number or path. null: the only camera.
  trigger: plc                # plc, hardware (the camera's own input) or motion (no sensor).
  delay_ms: 0                 # How long a carton takes from the PLC's trigger to this camera.
  trigger_line: Line1         # The camera's input, for trigger: hardware.
  trigger_edge: rising        # Or falling. null, or left out: as the camera is set.
  exposure_us: null           # null leaves the camera's setting alone, here and below.
  gain: null
  width: null
  height: null
  packet_bytes: null          # GigE: at most the network port's MTU.
  packet_delay: null          # GigE: ticks between packets, where cameras share a link.
  timeout_ms: 1000            # How long a frame may take to arrive.
  latency_ms: null            # For opencv: a frame's age, from `labelgate calibrate delay`. null: a guess.
  gentl_producer: null        # The maker's .cti file, for the genicam driver.
  motion:
    min_area: 0.04            # The least share of the picture that a carton covers.
    min_contrast: 25          # By how many levels of 255 a carton differs from the belt.
    travel: horizontal        # Or vertical: which way cartons cross the picture.

# cameras:                    # Up to four, in place of camera, each with its keys: docs/views.md.
#   left: {driver: basler, source: "40123456"}
#   top: {driver: opencv, source: "0", delay_ms: 150}

plc:                          # docs/wiring.md and docs/registers.md
  link: rtu_master            # rtu_master, rtu_slave, ascii, tcp, s7, ethernet_ip, opcua or none.
  port: /dev/ttyUSB0          # Prefer /dev/serial/by-id/..., which keeps its name when replugged.
  baud: 19200
  parity: none                # none, even or odd. Modbus's standard is even with 1 stop bit,
  stop_bits: 2                # or none with 2. Left out: 1.
  host: 127.0.0.1             # The PLC's address. For opcua, the station's own, to listen at.
  tcp_port: null              # null: 502 for tcp, 102 for s7, 44818 for ethernet_ip, 4840 for opcua.
  unit: 1                     # The Modbus address of whichever end is the slave.
  plc_block: 0                # The first register, or word of the DB, that the PLC fills, from 0.
  station_block: 20           # The first that the station fills.
  rack: 0                     # For s7.
  slot: null                  # The CPU's. null: 1 for s7, 0 for ethernet_ip.
  data_block: null            # The number of the DB, for s7.
  plc_tag: Labelgate_ToStation        # The two arrays of INT, for ethernet_ip.
  station_tag: Labelgate_FromStation
  security: sign_and_encrypt  # For opcua. none lets anyone who reaches the port act as the PLC.
  certificates: opcua         # The folder with the station's certificate, and trusted/.
  weights: false              # true: the PLC gives each carton's weight, for a `scale` rule.
  expected: []                # Up to 7 fields whose values the PLC gives with a job.
  read_back: []               # Up to 7 fields whose values the PLC gets with a verdict.
  poll_ms: 15                 # The pause between exchanges.
  timeout_ms: 150             # How long the PLC may take to answer, besides the time on the wire.
  heartbeat_timeout_ms: 1500  # The link is down when the PLC's heartbeat stands for this long.

line:                         # docs/wiring.md#timing shows how to work these out.
  deadline_ms: 500            # From the trigger until the PLC must have the verdict.
  picture_window_ms: 200      # For how long after its trigger a carton is the one in view.
  plc_scan_ms: 50             # With trigger: hardware, how long the PLC may take to count a carton.
  queue_size: 4               # Cartons awaiting a verdict. One more is rejected as overload.
  hang_timeout_s: 4           # A camera or reader that is silent this long is restarted.
  stop_after_rejects: 5       # Rejects in a row that latch a stop. null: never.
  confirm_rejects_s: 30       # Running time in which the PLC must report a reject in the bin,
                              # or a stop is latched. null, if the bin has no sensor.
  max_bypass_minutes: 60
  sign_off_all_jobs: false    # true: jobs from the PLC or the command line also need line
                              # clearance and first-carton approval on the screen.

jobs:                         # The jobs that the PLC can load by number.
#  1:
#    recipe: carton_a
#    expected:
#      product_code: "278810"
#  2:                         # With no recipe: docs/naming.md.
#    any_layout: {require: [batch, net_weight]}
#  3:                         # What each of several cameras must show, and how many times.
#    views: {left: carton_a, top: date_code}
#    count: 1

catalog:                      # docs/catalog.md: the plant's table of products or orders.
  source: null                # A CSV or XLSX file, or a SQL URL. Or load one on the screen.
  table: null                 # Which sheet, or which table or view, if there are several.
  encoding: utf-8             # Of a CSV file, such as gb18030 or cp1252.
  orders_encoding: null       # Of orders.csv. null: the same.
  matcher: auto               # fuzzy or learned. auto: learned, if it did better when trained.
  columns:                    # Ties besides those by name. null unties a column.
#    Article: product_code
#    Case barcode: gtin

screen:                       # docs/touchscreen.md
  enabled: true
  host: 127.0.0.1             # Any address but loopback makes everyone sign in, even to look.
  port: 8700
  host_names: []              # Names by which browsers reach the station.
  certificate: null           # With private_key, serves HTTPS.
  private_key: null
  metrics_token: null         # Lets Prometheus in where a sign-in is needed.
  idle_lock_minutes: 5
  language: en                # en or zh.
  shifts: ["06:00", "14:00", "22:00"]
  reject_limit_percent: 2

pictures:                     # docs/records.md#pictures. Every reject's picture is kept.
  keep_every_nth_pass: 100    # The whole frame. 1 keeps every pass, null none.
  keep_small: true            # A small picture of the flattened label, of every other pass.
  keep_days: 730              # Older ones are purged, once exported and unless held. null: never.
  purge_below_gb: 10          # With less free space, the oldest are purged early, on the same terms.
  alarm_below_gb: 5           # On a disk of under 20 GB, both limits shrink in proportion.

export:                       # docs/export.md
  nightly: true
  at: "00:00"                 # Local time. Each export holds the cartons from before it.
  folder: exports             # Outside the station it must exist: name a folder inside the share.
  with_pictures: true
  language: en                # Of the summary page: en or zh. The tables are for programs, and stay English.
  plant_uri: urn:labelgate:plant  # Starts the EPCIS identifier of whatever has none from GS1.
  gln: null                   # The site's 13-digit GLN, which EPCIS events then give as their place.
  gln_extension: null         # Your GLN extension for this station, if it has one.
  commission: true            # false, if another system commissions the cartons.

plant_database:               # docs/export.md#plant-database
  url: null                   # postgresql://USER@HOST/DATABASE gets a copy of every record.
  alarm_after_s: 60           # How long it may be unreachable without an alarm.

mqtt:                         # docs/api.md#connecting-an-mes
  url: null                   # mqtts://USER:PASSWORD@HOST:8883, or mqtt://HOST:1883 with no TLS.
  topic: null                 # Messages go to TOPIC/cartons and so on. null: labelgate/NAME.
  ca_certificate: null        # The file of the plant's own authority. null: the system's.
  alarm_after_s: 60
