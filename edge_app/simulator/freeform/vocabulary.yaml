# The words of one-off labels, with | between choices. Every firm is made up from parts.
# After adding a Chinese character, rebuild the fonts: see ../labels/fonts/subset.py.
en:
  batch: >-
    Batch|Batch|Lot|Lot|Batch No|Lot No|Batch No.|Lot No.|Batch number|Lot number|Batch #|Lot #|Lot#|
    Batch/Lot|Lot/Batch|Batch / Lot No|Batch code|Lot code|Batch ID|Lot ID|B/N|B.No.|BN|L/N|Bch|Lot Nr|
    Production lot|Prod. batch|Mfg lot|Supplier lot|Batch ref|Charge|Lote|Production batch|Lot (10)
  box_number: >-
    Box|Box No|Box No.|Box number|Box #|Box ID|Carton|Carton No|Carton No.|Carton number|Carton #|
    Carton ID|Ctn|Ctn No|CTN#|C/No.|C/N|Case|Case No|Case No.|Case number|Case #|Case ID|Serial|
    Serial No|Serial number|S/N|SN|Package No|Pkg No.|Pack No|Bale No|Drum No|Bag No|Crate No|Box Nr|
    Case serial|Box code|Unit No|Carton serial
  gross_weight: >-
    Gross|Gross|Gross weight|Gross weight|Gross wt|Gross Wt.|G.W.|G.W|GW|G/W|Gr. Wt.|Grs wt|Gross mass|
    Brutto|Total weight|Gross wgt|Weight gross|Wt (gross)|G. weight|Shipping weight
  net_weight: >-
    Net|Net|Net weight|Net weight|Net weight|Net wt|Net Wt.|N.W.|N.W|NW|N/W|Nt. Wt.|Nett|Nett weight|
    Net mass|Netto|Net content|Net contents|Net wgt|Weight net|Wt (net)|N. weight|Weight|Nett wt
  production_date: >-
    Production date|Production date|Prod date|Prod. date|Prod|Produced|Produced on|Date of production|
    Mfg date|Mfg. Date|MFG|MFD|Mfd. on|Manufactured|Manufactured on|Manufacture date|Made on|DOM|
    Manufacturing date|Date of manufacture|Date of Mfg|Packed on|Packed on|Pack date|Packed|Packing date|
    Date packed|PKD|Pkd on|Packaging date|Date of packing|Date|P.Date|PRD|Processed on|Fill date|Pack dt
  expiry_date: >-
    Best before|Best before|Best before end|Best by|BB|BBE|BBD|Use by|Use before|Exp|EXP.|Exp date|
    Expiry|Expiry date|Expires|Expires on|Expiration date|Valid until|Date of expiry|Use by date
  pieces: Quantity|Qty|QTY.|Q'ty|Count|Pieces|Pcs|Units|No. of pieces|Pack qty|Piece count|Qty/Ctn
  other_code: >-
    Order|Order No|Order number|PO|P.O.|PO No.|PO #|Sales order|Work order|Contract No|Invoice No|Item|
    Item No|Item code|Part No|P/N|SKU|Article|Art. No|Product code|Code|Material|Model|Customer No|Ref|
    Pallet|Pallet No|Pallet ID|Est. No|Plant|Approval No|Licence No|Vendor code|Job No|Style|Delivery note|
    Tracking No|Container No|Seal No|Route|HS code|Reg. No|PLU|Cert No|Account|Customer PO|Farm ID
  other_digits: GTIN|EAN|SSCC|UPC|Content|Barcode|GLN
  other_short: Line|Shift|Grade|Class|Size|Rev|Machine|Operator|QC|Inspector|Dock|Bin|Crop year|Team|Op
  other_phone: Tel|Tel.|Phone|Fax|Hotline|Customer care|Ph
  other_time: Time|Packing time|Pack time|Printed at|Prod time
  other_weight: >-
    Tare|Tare|Tare weight|Tare wt|T.W.|Max load|Unit weight|Avg wt|Pallet weight|Drained weight|Core wt|
    Stack limit|Box tare|Piece weight
  other_number: Moisture|Volume|CBM|Price|Unit price|Total price|Fat|Length|Width|Purity|Temp|Price/kg|Meas.
  other_date: >-
    Ship date|Ship on|Shipped|Dispatch date|Delivery date|Order date|Print date|Printed|Received|Due date|
    Slaughtered on|Slaughter date|Kill date|Harvest date|Harvested|Catch date|Frozen on|Inspection date|
    Test date|Retest date|Display until|Picked on|Invoice date|Ship
  other_word: >-
    Origin|Country of origin|Made in|Destination|Ship to|Customer|Colour|Variety|Port|Brand|Type|Buyer|
    Species|Packer ID|Checked by|Region|Consignee
  words: >-
    Spain|Canada|Brazil|Kenya|Australia|New Zealand|China|India|Chile|Norway|Rotterdam|Hamburg|Natural|
    White|Blue|Premium|Standard|Export|North depot|Store 14|Virginia|Organic|Mixed|Ireland|USA
  firm_lead: Packed by|Produced by|Manufactured by|Manufacturer|Supplier|Producer|Made by|From|Issued by
  firm_start: >-
    Alder|Bright|Copper|Dun|East|Harrow|Kestrel|Quill|West|South|Green|Silver|Oak|Stone|Red|High|Lake|
    Fair|Wil|Mar|Tor|Bel|Ash|Gold|Iron|Elm|Sun|Blue|Black|Pine|Nor|Cal|Ver|Ola|Zen|Hart
  firm_end: moor|fen|wick|gate|ton|ford|brook|dale|ridge|wood|haven|mere|by|crest|land|view|stead|ex|ia|o
  firm_middle: Valley|Bay|Creek|Hill|River|Coast|Pacific|United|Brothers|& Sons|Global|Plains|Island
  firm_trade: >-
    Foods|Packers|Dairy|Mills|Seafoods|Growers|Polymers|Fasteners|Meats|Farms|Tobacco|Chemicals|Paper|
    Industries|Processing|Trading|Textiles|Plastics|Pharma|Bakery|Orchards|Produce|Manufacturing|Estates|
    Meat Company|Co-operative|Exports|Works|Electronics|Beverages|Tea Estate|Fisheries|Processors|Group
  firm_form: Ltd|Ltd.|Inc.|LLC|Co.|Co., Ltd.|Pty Ltd|GmbH|Limited|Corp.|S.A.|B.V.|Company
  quality: >-
    Frozen|Chilled|Fresh|Dried|Roasted|Whole|Boneless|Bone-in|Organic|Smoked|Refined|Raw|Premium|Sliced|
    Galvanised|Coated|Cured|Blended|Sterile|Recycled|Peeled|Ground|Instant|Natural
  goods: >-
    peas|milk powder|hex bolts|cod fillets|coffee|resin pellets|beef|lamb legs|pork loin|chicken wings|
    tea|leaf|rice|flour|sugar|apples|prawns|cheese|butter|yarn|copy paper|gloves|cable|almonds|salmon|
    tomatoes|wire|tiles|detergent|biscuits|tablets|beef cuts|cocoa|bearings|film rolls|lamina|onions
  headings: >-
    Certificate of conformity|Shipping label|Case label|Quality certificate|Product label|Packing label|
    Inspection certificate|Finished goods|Carton label|QC passed
  details: >-
    Grade A9, order 999999|Class 9, size 99/99|99 x 999 g|9 x 9.9 kg bags|Type 999, natural|Skin on, 9-9 kg|
    Vacuum packed 9.9kg+|Product of ~|Product of ~|Made in ~|M9 x 99, zinc plated|Export quality|
    Crop 2029, grade A9A|99% fat, spray dried|Item 99999, blue|Individually wrapped|Cut 9-9.9KG|For catering use
  subheadings: >-
    Storage|Notes|Remarks|Ingredients|Handling|Warning|Caution|Instructions|Storage conditions|Note|
    Directions|Allergens
  notes: >-
    Keep dry|Keep refrigerated|Keep frozen at -18 C|Store below 99 C|Do not stack over 9 high|
    Handle with care|This side up|Store in a cool, dry place|Protect from direct sunlight|Do not use hooks|
    Once opened, use within 9 days|Do not refreeze after thawing|Not for retail sale|Cook before eating|
    May contain nuts, milk and soy|Keep away from heat and moisture|Use oldest stock first|Fragile|
    Quote the batch number in any claim|Net weight when packed|Keep chilled at 0 to 4 C|Lift with two people|
    Max stack weight 999 kg|See side of box for date|Shelf life 99 months|Recycle this carton|
    Wheat flour, water, salt, yeast|Check the seal before use|Keep out of reach of children
  strays: >-
    Unit 9, 999 Mill Road|99 Harbour Street, ~ 9999|PO Box 999, ~|www.example.com|Line 9 at 19:59|
    Ref 999999 / A9|Pallet 99 of 48|Checked by QC 99|EST 999|999|Inspected|Approved|AA 9999 EC|999999|
    99999|OP 99 19:59|A9|Halal|ISO 9001|Rev 9|9 of 9|AA/AAA|99x99x99 cm|Form AA-999|~
  dates: >-
    YYYY-MM-DD|YYYY-MM-DD|DD/MM/YYYY|MM/DD/YYYY|DD.MM.YYYY|DD.MM.YY|DD-MMM-YY|DD-MMM-YY|DD MMM YYYY|
    DD MMM YYYY|DDMMMYY|MMM DD YYYY|YYYYMMDD|YYYY/MM/DD|DD-MMM-YYYY|DDMMMYYYY|MMM D, YYYY|D MMM YY|
    YYYY.MM.DD|DD/MMM/YYYY
  weight_units: kg|kg|kg|KG|Kg|kgs|KGS|lb|g
  count_units: pcs|PC|PCS|ea|pc
zh:
  batch: 批号|批号|批次|批次|生产批号|生产批次|批次号|产品批号|批次编号|加工批次|批次代码|制造批号|出厂批号|批 号|批 次
  box_number: 箱号|箱号|箱号|包装箱号|编号|箱编号|箱码|件号|箱序号|序号|序列号|流水号|包号|桶号|外箱编号|烟箱编号|箱 号|箱签号
  gross_weight: 毛重|毛重|毛重|整箱毛重|毛重量|总重|总重量|每箱毛重|单件毛重|毛 重
  net_weight: 净重|净重|净重|产品净重|净重量|净含量|重量|每箱净重|单件净重|净 重|标准净重
  production_date: 生产日期|生产日期|生产日期|日期|包装日期|制造日期|加工日期|出厂日期|装箱日期|生产时间|复烤日期|分装日期|日 期
  expiry_date: 有效期至|保质期至|限用|限用日期|失效日期|到期日|有效日期|截止日期|到期日期
  pieces: 数量|装箱数量|件数|每箱数量|内装数量|装箱数|数 量
  other_code: >-
    订单号|订单号码|订单|单号|合同号|合同|货号|型号|物料编码|产品代码|料号|工单号|许可证号|执行标准|客户编号|托盘号|
    产品编号|批准文号|车号|邮编|供应商代码|配方号|注册证号
  other_digits: 条码|商品条码|追溯码|物流码
  other_short: 等级|质量等级|级别|班次|班组|机台|生产线|检验员|工号|年份|年度|库位|规格|质检|包装工
  other_phone: 电话|传真|服务热线|联系电话
  other_time: 时间|包装时间|打印时间
  other_weight: 皮重|皮重|包装皮重|箱重|限重|单重|托盘重量|承重
  other_number: 水分|含水率|体积|单价|金额|长度|含量|温度|密度|含梗率
  other_date: 发货日期|发货|检验日期|入库日期|打印日期|交货日期|订单日期|采收日期|屠宰日期|复检日期|到货日期
  other_word: 产地|产地|原产地|品种|颜色|客户|目的地|收货单位|类型|班组|品牌|部位|检验结果|委托方|班别
  words: >-
    云南曲靖|山东青岛|河南许昌|四川凉山|福建三明|湖南郴州|广东佛山|浙江宁波|黑龙江|贵州遵义|上海|白色|合格|乙班|丙班|
    甲班|夜班|一等品|中部|出口|特级|红色
  firm_lead: 生产商|制造商|生产单位|生产厂家|加工单位|供应商|生产企业|出品|签发单位
  firm_start: 青|远|南|金|白|东|华|瑞|恒|天|海|绿|云|红|宏|兴|永|新|长|中|北|西|德|龙|福|安
  firm_end: 禾谷|岚山|浦湾|穗原|石岭|澜|丰|泰|源|达|盛|川|河|峰|康|隆|通|润|江|州|阳|辰
  firm_middle: 省|市|县|国际|联合|实业
  firm_trade: 食品|茶业|水产|粮油|烟叶|烟草|新材料|化工|纸业|乳业|制药|电子|五金|纺织|农业|肉类|复烤|科技|包装|酒业
  firm_form: 有限公司|有限公司|有限责任公司|股份有限公司|加工厂|厂|集团|合作社|公司
  quality: 速冻|全脂|精制|优质|冷冻|有机|复烤|特级|脱水|镀锌|食用|工业|烤烟|新鲜
  goods: 青豆|奶粉|绿茶|六角螺栓|片烟|大米|面粉|白砂糖|牛肉|虾仁|树脂|棉纱|烟梗|苹果|电缆|轴承|饼干|复合肥|鸡翅|烟叶
  headings: 产品合格证|合格证|质量合格证|成品标签|装箱标签|检验合格证|产品标识卡|外箱标签|成品检验单|物料标识|出厂合格证|箱标
  details: 一级 99x999g|规格 9.9kg×9袋|M9 x 99 镀锌|2029年度 A9A|出口专用|真空包装|~特产|含量99%|999型 本色|中国制造|内装99小包
  subheadings: 备注|备注|注意事项|贮存条件|配料|说明|储存方法|警告|使用方法|运输要求
  notes: >-
    请存放于阴凉干燥处|小心轻放，请勿倒置|堆放不超过9层|防潮防晒|严禁烟火，注意通风|零下18度以下冷冻保存|开封后请尽快使用|
    避免阳光直射|不得与有毒有害物品混放|禁止用钩，防止雨淋|保质期99个月|生产日期见包装|如有质量问题请凭批号联系|先进先出|
    注意防霉防虫，离地存放|本品经检验合格，准予出厂|小麦粉、水、食用盐|堆码限重999kg|易碎物品，轻拿轻放
  strays: >-
    地址：工业路999号|~开发区9号|9号线 19:59|合同 999999 / A9|检验员 99|合格|检99|999999|GB/T 99999-2029|
    SC99999999999999|第9联|www.example.com|99x99x99cm|QC PASS|扫码查询|999
  dates: YYYY年MM月DD日|YYYY年MM月DD日|YYYY年M月D日|YYYY-MM-DD|YYYY-MM-DD|YYYY/MM/DD|YYYY.MM.DD|YYYYMMDD|YYYY/M/D
  weight_units: kg|kg|kg|KG|Kg|千克|公斤|克
  count_units: 件|个|袋|盒|只|PCS
