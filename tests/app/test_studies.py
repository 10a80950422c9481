from tests.clinic import entries, sqlite_only

ENROLMENT = {"consent_basis": "form"}
LABEL = {"task": "depression", "label": 1}


def change(clinic, *changes):
    clinic.call("PUT", "studies/pilot")
    return clinic.call("PATCH", "studies/pilot/participants", json={"changes": changes})["items"]


def test_each_change_is_made_whole_or_not_at_all_and_answered_in_its_place(clinic):
    clinic.admit("left")
    clinic.call("DELETE", "participants/left/consents/training")
    stray = {**LABEL, "sample_id": "smp_" + "0" * 26}
    results = change(
        clinic,
        {"participant": "z", "enrolment": ENROLMENT, "entries": entries(1)},
        {"participant": "left", "enrolment": {**ENROLMENT, "age": 40}, "entries": entries(2)},
        {"participant": "z", "entries": entries(3), "labels": [stray]},
        {"participant": "z", "labels": [LABEL]},
        {"participant": "a", "labels": [LABEL]},
    )
    codes = [result["problem"] and result["problem"]["code"] for result in results]
    assert codes == [None, "consent_withdrawn", "not_found", None, "not_found"]
    assert results[0]["stored"]["added"] == len(entries(1))
    assert clinic.get("participants/left")["age"] is None
    study = clinic.get("studies/pilot")
    assert (study["participants"], study["text_batches"], study["labels"]) == (1, 1, {"depression": 1})
    assert "change_members" in [event["action"] for event in clinic.get("audit-events", participant="z")["items"]]


@sqlite_only
def test_a_request_is_bounded_in_all_and_not_only_in_each_change(clinic):
    half = {"participant": "p", "enrolment": ENROLMENT, "entries": [{"text": "ok"}] * 5001}
    clinic.call("PUT", "studies/pilot")
    assert "10,000" in clinic.refusal("PATCH", "studies/pilot/participants", json={"changes": [half] * 2})["detail"]
