//! A project as Django's own generators make it.

use super::detected;
use crate::support::{Edit, Home, Project, assert_verdict, check, tool};

const MODELS: &str = "shop/models.py";
const FIX: Edit<'_> = (MODELS, "> 50", ">= 50");

const PRODUCT: &str = "\
from django.db import models


class Product(models.Model):
    price = models.IntegerField()

    def shipping(self, count):
        if self.price * count > 50:
            return 0
        return 5
";

const URLS: &str = "\
from django.shortcuts import render
from django.urls import path

from shop.models import Product


def detail(request, count):
    return render(request, 'detail.html', {'shipping': Product.objects.get().shipping(count)})


urlpatterns = [path('<int:count>/', detail)]
";

const TESTS: &str = "\
from django.test import TestCase

from .models import Product


class Shipping(TestCase):
    @classmethod
    def setUpTestData(cls):
        cls.pen = Product.objects.create(price=10)

    def test_small(self):
        self.assertEqual(self.pen.shipping(4), 5)

    def test_charged(self):
        self.assertContains(self.client.get('/1/'), 'Shipping: 5')

    def test_free(self):
        self.assertContains(self.client.get('/5/'), 'Shipping: 0')
";

/// Its environment has pytest too.
fn stock(home: &Home) -> Project<'_> {
    let project = home.repository(
        "site",
        &[(".gitignore", ".venv\n__pycache__/\n*.sqlite3\n")],
    );
    std::os::unix::fs::symlink(tool("runners/python"), project.path.join(".venv")).unwrap();
    let python = |arguments: &[&str]| project.succeed(tool("runners/python/bin/python"), arguments);
    python(&["-m", "django", "startproject", "web", "."]);
    python(&["manage.py", "startapp", "shop"]);
    project.edit(&[
        (
            "web/settings.py",
            "INSTALLED_APPS = [",
            "INSTALLED_APPS = ['shop',",
        ),
        ("web/urls.py", "", URLS),
        (MODELS, "", PRODUCT),
        ("shop/templates/detail.html", "", "Shipping: {{ shipping }}"),
        ("shop/tests.py", "", TESTS),
    ]);
    python(&["manage.py", "makemigrations"]);
    project.commit("Add the shop");
    project
}

#[test]
fn manage_py_goes_through_locating_and_every_gate() {
    let home = Home::new();
    let project = stock(&home);
    assert_eq!(
        detected(&project)["test_command"],
        ".venv/bin/python manage.py test"
    );
    let located = project.json(&["locate", "--budget", "3600"]);
    let mut suspects = located["suspects"].as_array().unwrap().iter().take(2);
    let reasons = &suspects
        .find(|it| it["function"] == "Product.shipping")
        .unwrap()["reasons"];
    assert!(
        reasons.to_string().contains("is run by 1 failing test"),
        "{reasons}"
    );

    let fixed = project.verify(&[FIX], &[]);
    assert_verdict(&fixed, "verified", "shop/tests.py::Shipping::test_free");
    assert_eq!(check(&fixed, "challenge")["outcome"], "passed");
    let unloadable = project.verify(&[FIX, (MODELS, "IntegerField", "IntField")], &[]);
    assert_verdict(&unloadable, "rejected", "shop/models.py:5");
}

#[test]
fn pytest_django_runs_where_it_is_configured() {
    let home = Home::new();
    let project = stock(&home);
    let settings = "[pytest]\nDJANGO_SETTINGS_MODULE = web.settings\npython_files = tests.py\n";
    project.write("pytest.ini", settings);
    project.commit("Use pytest");
    assert_eq!(detected(&project)["toolchain"], "pytest");
    assert_verdict(&project.verify(&[FIX], &[]), "verified", "test_free");
}
