"""Which of a sender's files count for an exercise, and when they were handed in."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from .history import Digests, Run, Upload, Version
from .identity import Mention


@dataclass
class Work:
    """What one sender has handed in for one exercise."""

    files: Digests = field(default_factory=dict)
    answers: str = ""  # the digest of its chapter of answers.md
    documents: Digests = field(default_factory=dict)
    text: list[str] = field(default_factory=list)  # digests of the edited files that ignore line ends
    refusal: str = ""  # of the latest upload
    notes: list[str] = field(default_factory=list)
    time: str = ""  # of the file that came last
    is_undated: bool = False  # some file has no time
    late: bool = False  # says the platform, without a time
    extension: str = ""
    commit: str = ""
    is_backdated: bool = False  # a commit claims to be older than a run that did not see it
    is_behind: bool = False  # a worksheet shows a later upload than any download has
    latest: Mention | None = field(default=None, compare=False)

    @property
    def edited(self) -> bool:
        return bool(self.text)


@dataclass
class Copy:
    """One file in one upload."""

    mention: Mention
    upload: Upload
    version: Version

    @property
    def order(self) -> str:
        return self.version.order or self.mention.time

    @property
    def time(self) -> str:
        return self.version.time or self.mention.time


def copies_in(mentions: list[Mention]) -> dict[str, list[Copy]]:
    """By path, in the order of the log."""
    copies = defaultdict(list)
    for mention, upload in ((one, one.upload) for one in mentions if one.upload):
        for path, version in upload.versions.items():
            copies[path].append(Copy(mention, upload, version))
    return copies


def credible(copies: list[Copy]) -> list[Copy]:
    """One upload cannot have had two texts. Where it seems to, a download was given with another day's worksheet,
    so a text that also has a time of its own goes by that."""
    texts = defaultdict(set)
    for copy in copies:
        texts[copy.order].add(copy.version.text)
    certain = {text for order, own in texts.items() for text in own if order and len(own) == 1}
    return [copy for copy in copies if not (copy.order and len(texts[copy.order]) > 1 and copy.version.text in certain)]


def replaces(new: Copy, old: Copy, earlier: list[Copy]) -> bool:
    """The platform's order decides. Without one, the later run does, unless it repeats an old download."""
    if new.order and old.order and new.order != old.order and new.upload.platform == old.upload.platform:
        return new.order > old.order
    if new.upload.commits and old.upload.commits:
        return new.mention.run.path == old.mention.run.path or new.upload.commits[0] not in old.upload.commits[1:]
    run, alike = new.mention.run, [copy.mention.run for copy in earlier if copy.version.text == new.version.text]
    was_seen = any(one.path == run.path or one.download == run.download for one in alike)
    was_seen |= bool(new.version.files) and set(new.version.files.values()) <= set(old.upload.replaced)
    return new.version.text != old.version.text and (run.path == old.mention.run.path or not was_seen)


def counting(copies: list[Copy]) -> Copy:
    """An untouched starter file displaces no other."""
    copies = credible([copy for copy in copies if not copy.version.is_stub] or copies)
    chosen = copies[0]
    for at, copy in enumerate(copies[1:], 1):
        chosen = copy if replaces(copy, chosen, copies[:at]) else chosen
    return chosen


def backdated(copy: Copy, mentions: list[Mention], downloads: list[Run]) -> str:
    """A note, if a run after the commit's date did not see it: in this clone, or else among the `downloads`."""
    clones = [one for one in mentions if one.upload and one.upload.name == copy.upload.name]
    seen = [one.run.number for one in clones if one.upload and copy.version.commit in one.upload.commits]
    missed = [one.run.time for one in clones if one.run.number < min(seen)]
    missed = missed or [run.time for run in downloads if run.number < min(seen) and run.uploads[-1].commits]
    if max(missed, default="") <= copy.time:
        return ""
    return f"Commit {copy.version.commit} is dated {copy.time}, but the run of {max(missed)} did not see it"


def work_of(exercise: str, mentions: list[Mention], early: list[Mention], downloads: list[Run]) -> Work | None:
    """`mentions` are all the sender's, and `early` those of other assignments that may fill a gap in this one."""
    own = copies_in([one for one in mentions if exercise in one.run.exercises])
    answers, work = f"answers/{exercise}.md", Work()
    for path, copies in copies_in(early).items():
        is_missing = all(copy.version.is_stub for copy in own.get(path, []))
        if path.startswith(exercise + "/") and is_missing and not counting(copies).version.is_stub:
            own[path] = copies
            work.notes = [f"The files of {exercise} came with the download for another exercise"]
    if not own:
        return None
    latest = counting(own.get("") or next(iter(own.values())))
    work.latest, work.extension = latest.mention, latest.mention.extension if "" in own else ""
    if "" in own:
        work.refusal, work.notes = latest.upload.refusal, work.notes + latest.upload.notes
        if work.latest.sent and work.latest.newest > work.latest.sent:
            work.notes.append(f"The worksheet shows an upload of {work.latest.newest}, which is in no download yet")
            work.is_behind = True
    is_snapshot = latest.upload.commits and not latest.upload.refusal
    work.commit = latest.upload.commits[0] if is_snapshot else ""

    for path, copies in sorted(own.items()):
        is_code = path.startswith(exercise + "/")
        if not (is_code or path == answers or path.startswith("documents/")):
            continue
        kept = [one for one in copies if not (is_snapshot and one.upload.commits) or one.upload is latest.upload]
        if not kept:
            continue
        copy = counting(kept)
        if path == answers:
            work.answers = copy.version.files[path]
        else:
            (work.files if is_code else work.documents).update(copy.version.files)
        if copy.version.is_stub or path.startswith("documents/"):
            continue
        alike = [one for one in credible(copies) if one.version.text == copy.version.text]
        first = min(alike, key=lambda one: (not one.time, one.time))
        late = all(one.upload.late for one in alike)
        work.text += [copy.version.text] * is_code
        work.time, work.late = max(work.time, first.time), work.late or late
        work.is_undated |= not first.time and (late or not copy.order)
        if first.version.commit and (note := backdated(first, mentions, downloads)) and note not in work.notes:
            work.notes, work.is_backdated = [*work.notes, note], True

    for path, copies in copies_in([one for one in mentions if exercise not in one.run.exercises]).items():
        copy = copies[-1]
        is_other = not copy.version.is_stub and copy.version.text not in [one.version.text for one in own.get(path, [])]
        if path.startswith(exercise + "/") and is_other and copy.mention not in early:
            work.notes.append(f"A changed {path} was left out, as its download was not for {exercise}")
    return work
