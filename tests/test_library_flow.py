"""The library subentry, and the settings that are read from it."""

import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry

from custom_components.extended_openai_conversation.files.settings import (
    LibrarySettings,
    async_library_settings,
    async_track_library_settings,
)
from homeassistant.config_entries import (
    SOURCE_USER,
    ConfigEntryDisabler,
    ConfigEntryState,
)
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers import entity_registry as er

from .common import DOMAIN, form_fields


@pytest.fixture
async def files_only(hass, core):
    entry = MockConfigEntry(
        domain=DOMAIN,
        title="Files",
        version=2,
        minor_version=3,
        data={"api_provider": "none"},
    )
    entry.add_to_hass(hass)
    assert await hass.config_entries.async_setup(entry.entry_id)
    return entry


async def start(hass, entry):
    return await hass.config_entries.subentries.async_init(
        (entry.entry_id, "library"), context={"source": SOURCE_USER}
    )


async def submit(hass, form, **values):
    result = await hass.config_entries.subentries.async_configure(
        form["flow_id"], values
    )
    await hass.async_block_till_done()
    return result


async def test_add_change_and_remove(hass, make_agent, config_dir):
    entry, seen = (await make_agent()).entry, []
    connection, entities = entry.runtime_data, set(er.async_get(hass).entities)
    async_track_library_settings(hass, seen.append)
    assert async_library_settings(hass) == LibrarySettings(read_scans=True)
    (config_dir / "models").mkdir()

    form = await start(hass, entry)
    await submit(hass, form, ocr_models=" models ", embedding_model="e5")
    [library] = entry.get_subentries_of_type("library")
    form = await entry.start_subentry_reconfigure_flow(hass, library.subentry_id)
    assert form_fields(form)["ocr_models"]["description"]["suggested_value"] == "models"
    await submit(hass, form, read_scans=False, embedding_model="")
    assert entry.runtime_data is connection
    await hass.config_entries.async_reload(entry.entry_id)
    assert set(er.async_get(hass).entities) == entities
    hass.config_entries.async_remove_subentry(entry, library.subentry_id)

    assert seen == [
        LibrarySettings(
            ocr_models=str(config_dir / "models"),
            embedding_model="e5",
            entry_id=entry.entry_id,
        ),
        LibrarySettings(read_scans=False, entry_id=entry.entry_id),
        LibrarySettings(),
    ]


async def test_there_is_one_in_all(hass, files_only, make_agent):
    other = (await make_agent()).entry
    first, opened_meanwhile = await start(hass, files_only), await start(hass, other)
    assert (await submit(hass, first))["type"] == "create_entry"
    for result in (await submit(hass, opened_meanwhile), await start(hass, other)):
        assert result["reason"] == "already_configured"
        assert result["description_placeholders"] == {"connection": "Files"}


async def test_mistakes(hass, files_only):
    form = await start(hass, files_only)
    form = await submit(hass, form, ocr_models="missing", embedding_model="e5")
    assert form["errors"] == {
        "ocr_models": "no_folder",
        "embedding_model": "no_embeddings",
    }


async def test_while_the_server_is_down(hass, add_entry, unused_tcp_port):
    entry = add_entry({"base_url": f"http://127.0.0.1:{unused_tcp_port}/v1"})
    await hass.config_entries.async_setup(entry.entry_id)
    assert entry.state is ConfigEntryState.LOADED
    await submit(hass, await start(hass, entry), read_scans=False)
    assert not async_library_settings(hass).read_scans


async def test_a_disabled_connection_embeds_nothing(hass, make_agent):
    entry = (await make_agent()).entry
    await submit(hass, await start(hass, entry), read_scans=False, embedding_model="e5")
    await hass.config_entries.async_set_disabled_by(
        entry.entry_id, ConfigEntryDisabler.USER
    )
    settings = async_library_settings(hass)
    assert (settings.read_scans, settings.embedding_model) == (False, None)


async def test_it_is_not_taken_for_an_agent(hass, make_agent):
    agent = await make_agent()
    entry, flows = agent.entry, hass.config_entries.subentries
    await submit(hass, await start(hass, entry))
    hass.config_entries.async_remove_subentry(entry, agent.subentry.subentry_id)
    await hass.async_block_till_done()
    with pytest.raises(ServiceValidationError) as refusal:
        await agent.action(
            "query_image",
            config_entry=entry.entry_id,
            prompt="What is this?",
            images=[{"url": "a.png"}],
        )
    assert refusal.value.translation_key == "unknown_connection"

    for _ in range(2):
        form = await flows.async_init(
            (entry.entry_id, "ai_task_data"), context={"source": SOURCE_USER}
        )
        await submit(hass, form, name="Task", chat_model="usual")
    assert form_fields(form)["chat_model"]["description"]["suggested_value"] == "usual"


async def test_a_connection_that_is_not_loaded_is_not_asked_for_models(
    hass, add_entry, server
):
    assert "read_scans" in form_fields(await start(hass, add_entry()))
    assert not server.model_list_requests
