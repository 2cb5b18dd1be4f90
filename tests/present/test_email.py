"""What the email leads with, and what it says to do."""

import re

from baserate.present import email
from baserate.present.assemble import build_section
from baserate.present.chat import conclusion
from baserate.present.report import Report
from judge.builder import each_night, followed, matrix
from present.pages import opened
from support import BLIND, SOUND, day, rows


def last_report(log, **options):
    nights = each_night(log, **options)
    number, findings = list(followed(nights).items())[-1]
    return Report(day(number), [build_section(nights[number], findings)], nightly=True)


def test_an_old_alert_leads_a_new_warning_and_keeps_its_next_step(browser):
    log = (
        matrix(1, BLIND, model="old")
        + matrix(2, BLIND, model="old")
        + matrix(2, (30, 4, 20, 446), model="new")
    )
    report = last_report(log)
    alert, warning = report.actionable
    assert (alert.status, warning.status) == ("ongoing", "new")
    assert email.subject(report) == f"Alert: {alert.headline.removesuffix('.')} (+1 more, 1 new)"
    plain, html = email.bodies(report)
    for body in (plain, opened(browser, html).inner_text("body")):
        text = " ".join(body.split())
        step = alert.next_step.partition(". ")[0]
        assert text.index(alert.headline) < text.index(step) < text.index(warning.headline)
        assert text.count(alert.headline) == 1


def test_a_message_names_the_finding_that_has_become_a_note(project):
    project.log("logs/1.csv", [row for number in (1, 2, 3) for row in rows(number, BLIND)])
    project.configure()
    [alert] = project.run(1).actionable
    project.configure(acknowledge=[{"kind": "hidden_class"}])
    that_night, the_next = project.run(2), project.run(3)
    plain, html = email.bodies(that_night)
    assert "NOW A NOTE" in plain and alert.headline in plain and "Now a note" in html
    assert conclusion(that_night, None).others == [f"Now a note (since 1 Jun): {alert.headline}"]
    assert "A NOTE" not in email.bodies(the_next)[0] and not conclusion(the_next, None).others


def test_the_bars_stand_without_the_height_of_any_div(browser):
    log = [each for number in range(1, 5) for each in matrix(number, (10 * number, 4, 50 - 10 * number, 446))]
    _, html = email.bodies(last_report(log + matrix(5, SOUND)))
    page = opened(browser, re.sub(r"(?<![-\w])height:[^;\"]*", "", html))
    heights = [each.bounding_box()["height"] for each in page.locator(".spark").all()]
    assert heights[0] + 3 < heights[1] < heights[2] - 3 < heights[3] - 6 and heights[3] == heights[4]
