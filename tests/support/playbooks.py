"""A monthly report: its data, the task that first made it, and the playbook that a model writes of that."""

from support.driving import mark, plan, python, save, view
from support.endpoint import Turn, call

MARCH = "id,region,total\n1017,North,1200.50\n1018,南区,830.25\n1019,North,410.00\n"
APRIL = "id,region,total\n1020,North,75.00\n1021,南区,20.10\n"
REQUEST = "Make report.md from orders.csv for 2026-03, counting orders over 15."

SCRIPT = """\
import csv, os
with open(os.environ["PARAM_ORDERS"], encoding="utf-8") as file:
    totals = [float(order["total"]) for order in csv.DictReader(file) if float(order["total"]) > 15]
with open("report.md", "w", encoding="utf-8") as out:
    print(f"# {os.environ['PARAM_MONTH']}\\nRevenue: {sum(totals):,.2f} from {len(totals)} orders", file=out)
"""


def first_time():
    """The model computes the total, and then types it into the report."""
    total = "import csv; print(sum(float(o['total']) for o in csv.DictReader(open('orders.csv'))))"
    return [
        view("orders.csv"),
        plan({"title": "Write the report", "check": {"file": "report.md", "contains": "2,440.75"}}),
        python(total),
        save("report.md", "# 2026-03\nRevenue: 2,440.75 from 3 orders\n") + mark("s1"),
        call("terminate", status="success", summary="March brought 2,440.75."),
    ]


def answer(script=SCRIPT, check='{ file = "report.md", contains = "Revenue" }', more=""):
    return Turn(f"""Here it is.

```toml
name = "月度报告"
task = "Make report.md from {{orders}} for {{month}}."

[parameters.orders]
type = "file"
description = "订单文件"
default = "orders.csv"

[parameters.month]
description = "The month, as YYYY-MM"
default = "2026-03"

[[steps]]
title = "Write the report for {{month}}"
python = '''
{script}'''
check = {check}
{more}
```""")
