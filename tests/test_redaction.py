"""What is personal goes, whole, and everything else stays."""

import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum import luhn

from hostlib.redaction import has_placeholder, redact, replacing
from tests.support import ROOT

# What must go is between ⟦ and ⟧.
PERSONAL = {
    "EMAIL": """
        Write to ⟦ops@example.com⟧.
        Ask ⟦ops@example.com⟧: they know.
        ⟦ops@example.com⟧:hunter2 ⟦dev@example.com⟧:1234
        ⟦OPS@EXAMPLE.COM⟧, ⟦a@b.co⟧, ⟦al@me.info⟧; (⟦first.last+tag@mail.example.co.uk⟧)
        ⟦o'neil@example.ie⟧ and '⟦ops@example.com⟧'s inbox
        see...⟦ops@example.com⟧.Then wait
        _⟦ops@example.com⟧_ and **⟦ops@example.dev⟧**
        ⟦ops@example.com⟧/⟦dev@example.com⟧
        ⟦ops@example.com⟧(work)
        Saved as ⟦ops@example.com⟧.pdf
        mailto:⟦ops@example.com⟧?subject=Hi
        https://example.com/leave?who=⟦ops%40example.com⟧&x=1
        smtp://⟦ops@example.com⟧:hunter2@localhost
        {"to": "Hello\\n⟦ops@example.com⟧"}
        Signed-off-by: Zoë <⟦git@example.dev⟧>
        email: ⟦ops@example.con⟧
        ⟦ops@acme.corp⟧ ⟦ops@acme.internal⟧ ⟦12345678@163.com⟧
        The ssh key of ⟦ops@example.com⟧ expired
        ssh-keygen -t ed25519 -C ⟦ops@example.com⟧
        ⟦123-45-6789@example.com⟧
        連絡は⟦ops@example.com⟧まで。詳細はwww.example.org
        ⟦a@example.com⟧或⟦b@example.com⟧:请回复
        ⟦ops@example.com⟧으로
        ⟦ｏｐｓ＠ｅｘａｍｐｌｅ．ｃｏｍ⟧
        ⟦josé@example.com⟧ ⟦jose\u0301@münchen.example⟧ ⟦ops@example.xn--p1ai⟧
        ⟦иван@пример.рф⟧, ⟦राम@उदाहरण.भारत⟧, ⟦用户@例子.公司⟧, ⟦张三@example.cn⟧
    """,
    "CREDIT_CARD": """
        ⟦4111 1111 1111 1111⟧, ⟦4111-1111-1111-1111⟧, ⟦4111.1111.1111.1111⟧, ⟦4111111111111111⟧.
        ⟦4242 4242 4242 4242⟧ 12/27 123
        ⟦4242 4242 4242 4242⟧ 1227
        ⟦4242 4242 4242 4242⟧ 123
        ⟦4242 4242 4242 4242⟧ 2027, ⟦4242424242424242⟧:12:27
        ⟦4111 1111 1111 1111⟧ ⟦5555 5555 5555 4444⟧ ⟦4242 4242 4242 4242⟧
        ⟦4242424242424242⟧ 12/2027
        ⟦4242-4242-4242-4242⟧-12/27
        7,⟦5555555555554444⟧,12,2027
        Since 2021 ⟦5555-5555-5555-4444⟧, and since 2024 ⟦3782 822463 10005⟧
        On 2026-03-01 ⟦5555 5555 5555 4444⟧ was declined
        ⟦3782 822463 10005⟧, ⟦378282246310005⟧, ⟦3782 8224 6310 005⟧
        ⟦3056 930902 5904⟧, ⟦6011111111111117⟧, ⟦3530111333300000⟧, ⟦2223003122003222⟧
        ⟦6205 5000 0000 0000 004⟧
        Visa ⟦4222222222222⟧, and the card is ⟦6205500000000000004⟧
        card number ⟦1234 5678 9012 3456⟧
        {"card_id": "⟦4111111111111111⟧"} cc_⟦4111111111111111⟧
        Order 17 was paid with ⟦4111111111111111⟧
        ⟦4111\u00a01111\u00a01111\u00a01111⟧ or ⟦4111 - 1111 - 1111 - 1111⟧
        カード⟦4111111111111111⟧です、⟦４１１１　１１１１　１１１１　１１１１⟧。
    """,
    "SSN": """
        ⟦123-45-6789⟧, ⟦078-05-1120⟧, ⟦987-65-4321⟧ and ⟦912-70-1234⟧.
        SSN ⟦123 45 6789⟧
        SSN: ⟦123456789⟧
        SSN#⟦123.45.6789⟧ or ssn⟦123456789⟧
        My social security number is ⟦123456789⟧.
        The SSN that she gave was ⟦123 45 6789⟧
        {"customer_ssn": ⟦123456789⟧, "userSSN": "⟦123456789⟧"}
        SSN ⟦000-12-3456⟧
        Tax ID ⟦123-45-6789⟧
        番号⟦123‑45‑6789⟧。
    """,
    "PHONE": """
        Call ⟦(415)555-0132⟧ or ⟦+14155550132⟧.
        ⟦(202) 555-0143⟧, ⟦202-555-0143⟧, ⟦202.555.0143⟧, ⟦202 555 0143⟧, ⟦202 555-0143⟧
        ⟦+1 202.555.0143⟧, ⟦+1 (202) 555-0143⟧, ⟦1-800-555-0199⟧, ⟦+1.2025550143⟧, ⟦1 (202) 555-0143⟧
        (⟦202-555-0143⟧) and (⟦+44 20 7946 0958⟧) and (⟦(202) 555-0143⟧)
        ⟦555-123-4567⟧, ⟦(123) 456-7890⟧, ⟦123-456-7890⟧, ⟦+15551234567⟧
        ⟦415-867-5309⟧/⟦415-867-5310⟧ ⟦415-867-5311⟧
        Front desk: ⟦415 867 5309⟧
        ⟦415-555-0132x12⟧ or ⟦+1 415 555 0132 ext. 12⟧
        ⟦+1 415 555 0132⟧ 24 hours a day, ⟦+4930123456⟧ 7 days a week, ⟦+81 90-1234-5678⟧ 365 days
        ⟦+44 (0)20 7946 0958⟧, ⟦(+44) 20 7946 0958⟧, ⟦+44 7700 900123⟧, ⟦+442079460958⟧
        ⟦+33 6 12 34 56 78⟧, ⟦+33.6.12.34.56.78⟧, ⟦+49 30/123456⟧, ⟦+91 98765 43210⟧, ⟦+55 (11) 96123-4567⟧
        tel:⟦+81-90-1234-5678⟧ and whatsapp:⟦+8613800138000⟧
        Call me at ⟦4155550132⟧ or ⟦4158675309⟧
        Phone number for the desk: ⟦4158675309⟧, or call ⟦0044 20 7946 0958⟧
        My number is ⟦4158675309⟧
        {"phoneNumber": "⟦4158675309⟧", "homePhone": ⟦2025550143⟧}
        caller ID ⟦415-867-5309⟧
        Phone: ⟦020 7946 0958⟧, Tel. ⟦(030) 123456⟧, mobile ⟦06 12 34 56 78⟧
        Ring me on ⟦07700 900123⟧, or call ⟦555-0132⟧
        电话⟦４１５－５５５－０１２３⟧。手机号：⟦13800138000⟧，ติดต่อ⟦202-555-0143⟧ได้
        ⟦415–555–0132⟧ or _⟦415-555-0132⟧_
    """,
}

HARMLESS = """
    Deployed at 1735689600000 ms, 1735689600 s, 1735689600000000 µs and 1735689600000000000 ns
    The call at 1735689600 failed, and the card reader stopped at 1735689600006
    Sent the SMS at 1735689600, the call returned 2147483647, mobile: 1500000 users
    Snowflake 4111111111111111110, block blk_-4111111111111111110, EAN 4222222222222
    Order 4111111111111111, orderId=4111111111111111, https://example.com/p/4111111111111111
    4111 1111 1111 1112, 4111111111111112, 1234 5678 9012 3452, 9999999999999995
    Order 2025550143, order #415-867-5309, part no. 123-45-6789, ORD-415-867-5309
    ISBN 978-0-306-40615-7, 9780306406157, 0-306-40615-2, 0306406152
    Open ports 8080 8081 8082 8083, or 4000 4001 4002 4006, and ports 443 993 8080
    Sizes 256 512 1024, then 300 600 1200, 480-720-1080
    Fan speeds 3552 4111 1111 1111 1111 3479
    17 415 867 5309 12
    100-200-3001, 000-12-3456, 666-12-3456, 123-00-6789, 123 45 6789, 123456789, 2025550143
    Chrome 120.0.6099.109, 10.0.19041.1415, v415.867.5309, 192.168.100.200:8080, 2001:db8::4111
    2026-03-01, 2026-03-01T09:30:00+01:00, 01/03/2026 09:30 +0100, phone 2026-03-01
    +2026-03-01 10 new rows, @@ -1200,17 +1415,867 @@
    +37.7749295, +47.60620950, 0.4111111111111111, 4111111111111111.5, +2147483647, +1735689600000
    x + 14158675309, 2+14158675309, 1.2.3+14158675309, +1 234 567, $4111111111111111
    41111111-1111-1111-4111-111111111111, 550e8400-e29b-41d4-a716-446655440000, a4111111111111111f
    The text 400-5000 bytes long, admin@db.internal:5432
    DFARS 252.227-7014, CVE-2021-44228, 123-45-6789-0
    The syscall 4158675309, the telemetry 4158675309, the phone costs 1299.00, mobile 10.20.30.40
    Clone git@github.com:acme/api.git, git@code.example:site, or add git@github.com to the hosts
    ssh://git@example.com/team/site, https://user:secret@example.com/, postgres://app@db.example.com:5432/x
    ssh deploy@prod.example.com
    ssh -i ~/.ssh/key -p 2222 ops@prod.example.com uptime
    SSH into ops@prod.example.com first
    scp site.tar ops@prod.example.com: && rsync -a . ops@prod.example.com:backups
    ops@prod.example.com:/srv/www, ops@prod.example.com:~$ ls, [ops@prod.example.com ~]$ ls
    deploy@prod.example.com:site, root@10.0.0.1, ops@localhost, app@db.example.com:5432, aes128-gcm@openssh.com
    pkg@1.2.3, @scope/pkg@1.2.3-rc.one, pkg@latest, actions/checkout@v4.1.1, tap@19.2.5...tap@20.0.3
    icon@2x.png, logo@dark.svg, getty@tty1.service, blockdev@sda.target, user@1000.slice
    @app.post("/"), +@pytest.mark.skip, 使用@app.post("/")装饰器, 请联系@张三。
    y = x@w.T, q@k.mT, x@w.data, a@np.dot(b), x@self.fc.weight.data, W@x.to(device), this@Outer.name
    a@b.c, é123-45-6789, 第1234567890号
"""


def lines(block):
    return [line.strip() for line in block.strip().split("\n")]


@pytest.mark.parametrize(
    ("kind", "marked"), [(kind, line) for kind, block in PERSONAL.items() for line in lines(block)]
)
def test_personal_data_goes_whole(kind, marked):
    expected, count = re.subn("⟦.*?⟧", f"[{kind}]", marked)
    assert redact(re.sub("[⟦⟧]", "", marked)) == (expected, (kind,) * count)


@pytest.mark.parametrize(
    "text", [part for line in lines(HARMLESS) for part in (line, *line.split(", "))]
)
def test_everything_else_stays(text):
    assert redact(text) == (text, ())


@pytest.mark.parametrize("digits", [13, 16, 19])
def test_a_time_that_has_a_check_digit_by_chance_stays(digits):
    body = "1735689600123456789"[: digits - 1]
    text = f"The card was charged at {body}{luhn.calc_check_digit(body)}"
    assert redact(text).text == text


def test_kinds_are_in_order_and_leave_out_placeholders_that_were_there():
    found = redact("[SSN] 202-555-0143\r\nops@example.com\r\n4111111111111111 202-555-0143")
    assert found.text == "[SSN] [PHONE]\r\n[EMAIL]\r\n[CREDIT_CARD] [PHONE]"
    assert found.kinds == ("PHONE", "EMAIL", "CREDIT_CARD", "PHONE")
    assert has_placeholder("Ask [NAME]") and not has_placeholder("Ask [name] or EMAIL")


PIECES = [
    *re.findall("⟦(.*?)⟧", "".join(PERSONAL.values())),
    *["call ", "card ", "order ", "SSN ", "ssh ", "-p ", "email ", "[PHONE]", "[", "git@", "x.com"],
    *" .-+:/@()<1a字█\n" * 8,
]


@settings(max_examples=1000, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_redacting_twice_is_redacting_once(text):
    once = redact(text).text
    assert redact(once) == (once, ())


@pytest.mark.parametrize(
    "unit",
    [
        "+14155550132",
        "415 867 5309 ",
        "4111 1111 1111 1111 415 867 5309 ",
        "a@b.com",
        "ssh a@b.com ",
    ],
)
def test_one_redaction_does_not_uncover_the_next_in_a_chain(unit, monkeypatch):
    searches, search = [], replacing._personal_spans
    monkeypatch.setattr(
        replacing, "_personal_spans", lambda *texts: searches.append(1) or search(*texts)
    )
    redact(unit * 200)
    assert len(searches) <= 3


def test_no_library_is_loaded_for_ordinary_text():
    program = (
        "import sys; from hostlib.redaction import redact;"
        "redact('Retry 3 times at 1735689600000 ms, since 2026-03-01');"
        "print({'phonenumbers', 'stdnum', 'pydantic_extra_types', 'tlds'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True) == "set()\n"
    )
