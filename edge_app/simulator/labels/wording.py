"""The words on rendered labels. Every firm is invented."""

from dataclasses import dataclass
from typing import Literal

Language = Literal["en", "zh"]


@dataclass(frozen=True)
class Wording:
    captions: dict[str, tuple[str, ...]]
    """For each field and decoy, its caption in a long, a usual and a short house style."""
    issuers: tuple[str, ...]
    products: tuple[str, ...]
    notes: tuple[str, ...]
    """Names in braces are decoys, which change from carton to carton."""
    date_patterns: tuple[str, ...]
    weight_units: tuple[str, ...]
    count_units: tuple[str, ...]
    colon: str


ENGLISH = Wording(
    captions={
        "batch": ("Batch number", "Batch", "Lot"),
        "box_number": ("Carton number", "Case No", "Box"),
        "gross_weight": ("Gross weight", "Gross wt", "Gross"),
        "net_weight": ("Net weight", "Net wt", "Net"),
        "production_date": ("Production date", "Packed on", "Prod"),
        "expiry_date": ("Best before", "Use by", "Exp"),
        "pieces": ("Quantity", "Count", "Qty"),
        "order": ("Order number", "Order", "PO"),
        "tare": ("Tare weight", "Tare wt", "Tare"),
        "time": ("Packing time", "Time", "Time"),
        "grade": ("Quality grade", "Grade", "Grade"),
        "shipped": ("Dispatch date", "Ship on", "Ship"),
    },
    issuers=(
        "Alder Creek Packers",
        "Brightmoor Dairy Ltd",
        "Copperfen Mills",
        "Dunmarrow Seafoods",
        "Eastwick Vale Growers",
        "Harrowgate Polymers",
        "Kestrel Bay Foods",
        "Quillon Fasteners",
    ),
    products=(
        "Frozen peas, class 1",
        "Whole milk powder 26%",
        "Hex bolts M8 x 40",
        "Cod fillets, skin on",
        "Roasted coffee 12 x 500 g",
        "Resin pellets type 410",
    ),
    notes=(
        "Keep dry",
        "Store below 18 C",
        "Do not stack over 6 high",
        "Unit 4, 120 Mill Road",
        "Line {line} at {time}",
        "Ref {order} / {grade}",
        "Pallet {line} of 48",
        "Checked by QC {line}",
    ),
    date_patterns=(
        "YYYY-MM-DD",
        "DD/MM/YYYY",
        "MM/DD/YYYY",
        "DD.MM.YYYY",
        "DD.MM.YY",
        "DD-MMM-YY",
        "DD MMM YYYY",
        "DDMMMYY",
        "MMM DD YYYY",
        "YYYYMMDD",
    ),
    weight_units=("", "", "kg", " kg", " kg", " KG", " lb"),
    count_units=("", " pcs", "PC"),
    colon=":",
)

CHINESE = Wording(
    captions={
        "batch": ("生产批号", "批次", "批号"),
        "box_number": ("包装箱号", "箱号", "编号"),
        "gross_weight": ("整箱毛重", "毛重", "毛重"),
        "net_weight": ("产品净重", "净重", "净重"),
        "production_date": ("生产日期", "生产日期", "日期"),
        "expiry_date": ("有效期至", "保质期至", "限用"),
        "pieces": ("装箱数量", "数量", "件数"),
        "order": ("订单号码", "订单", "单号"),
        "tare": ("包装皮重", "皮重", "皮重"),
        "time": ("包装时间", "时间", "时间"),
        "grade": ("质量等级", "等级", "等级"),
        "shipped": ("发货日期", "发货", "发货"),
    },
    issuers=(
        "青禾谷食品有限公司",
        "远岚山茶业有限公司",
        "南浦湾水产加工厂",
        "金穗原粮油有限公司",
        "白石岭烟叶加工厂",
        "东澜新材料有限公司",
    ),
    products=(
        "产品合格证",
        "速冻青豆 一级",
        "全脂奶粉 26%",
        "绿茶 12 x 500 g",
        "六角螺栓 M8 x 40",
        "复烤片烟",
    ),
    notes=(
        "请存放于阴凉干燥处",
        "小心轻放，请勿倒置",
        "堆放不超过6层",
        "地址：工业路120号",
        "{line}号线 {time}",
        "合同 {order} / {grade}",
        "检验员 {line}",
    ),
    date_patterns=(
        "YYYY年MM月DD日",
        "YYYY年MM月DD日",
        "YYYY年M月D日",
        "YYYY-MM-DD",
        "YYYY/MM/DD",
        "YYYY.MM.DD",
        "YYYYMMDD",
    ),
    weight_units=("", "", "kg", " kg", "千克", " 公斤"),
    count_units=("", "件", " 个"),
    colon="：",
)

WORDINGS: dict[Language, Wording] = {"en": ENGLISH, "zh": CHINESE}
