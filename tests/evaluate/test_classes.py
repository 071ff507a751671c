"""Each case is a program, in which ` | ` starts a new line, and the values that reach `use`."""

import pytest


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('class C: p = "a" | use(C.p + C().p)', "aa"),
        (
            'class A: |  __p = "a" |  def f(self): use(self.__p) | class B(A): __p = "b" | B().f()',
            "?",
        ),
        (
            'class A: p = "a" | class B(A): pass | class M: p = "m" | class C(B, M): pass | use(C.p)',
            "a",
        ),
        (
            'class A: p = "a" | class B(A): pass | class M(A): p = "m" | class C(B, M): pass | use(C.p)',
            "m",
        ),
        ('class C: |  def __init__(self, p): self.p = p | use(C("a").p)', "a"),
        (
            'class C: |  def __init__(self, p): self.p = p | class D(C): |  def __init__(self): super().__init__("a") | use(D().p)',
            "a",
        ),
        (
            'class C: |  def __init__(self, p): self.p = p |  @property |  def q(self): return self.p + "b" | use(C("a").q)',
            "ab",
        ),
        (
            'class C: |  def __init__(self, p): self.p = p |  def __enter__(self): return self | with C("a") as c: use(c.p)',
            "a",
        ),
        (
            'g = "a" | class C: |  def __init__(self): self.p = g | c = C() | g = "b" | use(c.p)',
            "a",
        ),
        (
            'class C: |  def __init__(self): |   self.p = "a" |   if x: return |   self.p = "b" | use(C().p)',
            "a b",
        ),
        (
            'class C: |  p = "a" |  @classmethod |  def m(cls): return cls.p | class D(C): p = "b" | use(D.m())',
            "b",
        ),
        (
            'class A: |  def m(self): return "a" | class B(A): |  def m(self): return super().m() + "b" | use(B().m())',
            "ab",
        ),
        (
            'from dataclasses import dataclass, field, replace | @dataclass | class C: |  q: str |  p: str = "a" | use(C("q").p + C("q", "b").p)',
            "ab",
        ),
        (
            'from dataclasses import dataclass, field, replace | @dataclass | class C: |  q: str |  p: str = "a" | use(replace(C("q"), p="b").p)',
            "b",
        ),
        (
            'from dataclasses import dataclass, field, replace | @dataclass | class C: |  q: str |  p: str = "a" | def f(): |  c: C = C("q") |  use(c.p)',
            "a",
        ),
        ('from enum import Enum | class E(Enum): A = "a" | use(E.A.value)', "a"),
        (
            'from enum import Enum | class E(Enum): |  A = "a" |  B = "b" | use("".join([e.name + e.value for e in E]))',
            "AaBb",
        ),
        (
            'from enum import Enum | class E(Enum): |  A = "a" |  B = "a" | use([e.name for e in E])',
            "?",
        ),
        (
            "@dataclass | class C: |  d: dict |  @classmethod |  def of(cls): |   d = {'p': 'a'} |"
            "   return cls(d) | use(C.of().d['p'])",
            "a",
        ),
        ('from abc import ABC | class C(ABC): p = "a" | use(C.p)', "a"),
    ],
)
def test_attributes(values, code, expected):
    assert values(code) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('class C: p = "a" | def f(): C.p = "b" | use(C.p)', "?"),
        ('class C: p = "a" | class D: |  def m(self): self.p = "b" | use(C().p)', "a"),
        (
            'class C: |  def __init__(self, p): self.p = p | c = C("a") | c.p = "b" | use(c.p)',
            "? b",
        ),
        (
            'class C: |  def __init__(self, p): self.p = p | c = C("a") | d = c | d.p = "b" | use(c.p)',
            "?",
        ),
        (
            'class C: |  def __init__(self, p): self.p = p | c = C("a") | c.other = "b" | use(c.p)',
            "a",
        ),
        ('class C: |  def __init__(self, p): self.p = p | c = C("a") | library(c) | use(c.p)', "?"),
        ('class C: |  def __init__(self, p): self.p = p | c = C("a") | print(c) | use(c.p)', "a"),
        (
            'class C: |  def __init__(self, p): self.p = p | c = C("a") | c.__dict__.update(x) | use(c.p)',
            "?",
        ),
        (
            'class C: |  def __init__(self, p): self.p = p |  def m(self): library(self) | use(C("a").p)',
            "?",
        ),
        (
            'class C: |  def __init__(self, p): self.p = p |  def m(self): self.p = "b" | use(C("a").p)',
            "? a b",
        ),
        (
            'class C: |  def __init__(self, p): self.p = p | class D(C): |  def __init__(self): |   self.p = "b" |   super().__init__("a") | use(D().p)',
            "? b",
        ),
        (
            'from typing import NamedTuple | class C(NamedTuple): p: str | c = C("a") | library(c) | use(c.p)',
            "a",
        ),
        ('class C: p = "a" | c = C() | library(type(c)) | use(c.p)', "?"),
        ('class C: |  p = "a" |  @classmethod |  def m(cls): library(cls) | use(C.p)', "? a"),
        ('class C: p = "a" | library(C) | use(C.p)', "? a"),
        ('@register | class C: p = "a" | use(C.p)', "? a"),
        ('class C(metaclass=M): p = "a" | use(C.p)', "? a"),
        ('class C(Library): p = "a" | use(C().p)', "? a"),
        ('class C: |  def __getattr__(self, name): return "a" | use(C().p)', "a"),
        ('class C: |  def __len__(self): return 0 | use("a" if C() else "b")', "a b"),
        (
            'from dataclasses import dataclass, field, replace | @dataclass | class C: |  q: str |  p: str = "a" | class D(C): p = "b" | use(D("q").p)',
            "? b",
        ),
    ],
)
def test_doubted_attributes(values, code, expected):
    assert values(code) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (
            'class C: |  def __init__(self, p): self.p = p |  def m(self): use(self.p) | C("a").m() | C("b").m()',
            "a b",
        ),
        (
            'class C: |  def __init__(self, p): self.p = p |  def m(self): use(self.p) | C("a").m() | KINDS = {"c": C} | KINDS[x]("b").m()',
            "a b",
        ),
        (
            'class C: |  def __init__(self, p): self.p = p |  def m(self): use(self.p) | C("a").m() | start({"c": C})',
            "? a",
        ),
        (
            'class A: |  def m(self): use(self.p) | class B(A): p = "b" | class C(A): p = "c" | B().m() | C().m()',
            "b c",
        ),
        (
            'class A: |  p = "a" |  def m(self): use(self.p) | class M: p = "m" | class B(M, A): pass | B().m()',
            "m",
        ),
        (
            'class A: |  p = "a" |  @classmethod |  def m(cls): use(cls.p) | class B(A): p = "b" | A() | B.m()',
            "b",
        ),
    ],
)
def test_self_is_each_object_that_is_built(values, code, expected):
    assert values(code) == expected
